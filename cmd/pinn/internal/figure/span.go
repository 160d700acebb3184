package figure

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
)

const (
	largest    = 1e300 // beyond this, and below its inverse, arithmetic on a span may overflow
	resolution = 1e-13 // a span this narrow for its size is only rounding

	mostTicks  = 7
	digitWidth = 0.56 * tickSize
	tickGap    = 1.5 * tickSize // the least room between labels side by side
)

// span is the range of an axis or a colour scale.
type span struct {
	low, high float64
	log       bool
	whole     bool // ticks fall only on whole numbers
}

func emptySpan(log bool) span { return span{low: math.Inf(1), high: math.Inf(-1), log: log} }

// shows reports whether v has a place on such an axis.
func (s span) shows(v float64) bool { return math.Abs(v) <= largest && (!s.log || v >= 1/largest) }

func (s *span) include(values ...float64) {
	for _, v := range values {
		if s.shows(v) {
			s.low, s.high = min(s.low, v), max(s.high, v)
		}
	}
}

// opened returns s with some width, even if it has seen no value or only one.
func (s span) opened() span {
	const aroundConstant = 0.05
	if s.low > s.high {
		s.low, s.high = 1, 1
	}
	size := max(math.Abs(s.low), math.Abs(s.high))
	switch {
	case size < 1/largest:
		s.low, s.high = -1, 1
	case s.high-s.low <= resolution*size:
		s.low, s.high = s.low-aroundConstant*size, s.high+aroundConstant*size
	}
	return s
}

// padded returns s with room at both ends for the marks there.
func (s span) padded() span {
	const share = 0.03
	if s = s.opened(); s.log {
		factor := min(math.Exp(share*(math.Log(s.high)-math.Log(s.low))), math.MaxFloat64/largest/2)
		s.low, s.high = s.low/factor, s.high*factor
		return s
	}
	room := share * (s.high - s.low)
	s.low, s.high = s.low-room, s.high+room
	return s
}

// ticks returns at most most marks at round numbers, with labels that differ and do not touch along an axis of this length.
func (s span) ticks(length vg.Length, horizontal bool, most int) plot.ConstantTicks {
	if s.log {
		if ticks := s.logTicks(); ticks != nil {
			return ticks
		}
	}
	finest := int(math.Floor(math.Log10((s.high - s.low) / float64(most))))
	if s.whole {
		finest = max(finest, 0)
	}
	var crowded []plot.Tick
	for exponent := finest; ; exponent++ {
		for _, digit := range []int64{1, 2, 5} {
			ticks, needed := s.multiples(digit, exponent), 2*tickSize
			for _, t := range ticks {
				if horizontal {
					needed = max(needed, digitWidth*vg.Length(len(t.Label))+tickGap)
				}
			}
			spacing := length * vg.Length(decimal(digit, exponent)/(s.high-s.low))
			switch {
			case len(ticks) < 2 && crowded != nil: // one tick gives no scale
				return []plot.Tick{crowded[0], crowded[len(crowded)-1]}
			case len(ticks) < 2 || len(ticks) <= most && spacing >= needed:
				return ticks
			}
			crowded = ticks
		}
	}
}

// ticksAt returns a mark at each of some sorted values, and labels those that have room after the last.
func (s span) ticksAt(values []float64, length vg.Length, horizontal bool) (ticks plot.ConstantTicks) {
	var scale plot.Normalizer = plot.LinearScale{}
	if s.log {
		scale = plot.LogScale{}
	}
	plain := !slices.ContainsFunc(values, func(v float64) bool { return v != 0 && !isPlain(math.Abs(v)) })
	free := vg.Length(math.Inf(-1))
	for _, v := range values {
		if !s.shows(v) || v < s.low || v > s.high {
			continue
		}
		t, extent := plot.Tick{Value: v, Label: scientific(v)}, tickSize
		if plain {
			t.Label = strconv.FormatFloat(v, 'f', -1, 64)
		}
		if horizontal {
			extent = digitWidth * vg.Length(len(t.Label))
		}
		if at := length * vg.Length(scale.Normalize(s.low, s.high, v)); at-extent/2 >= free {
			free = at + extent/2 + labelGap
		} else {
			t.Label = ""
		}
		ticks = append(ticks, t)
	}
	return ticks
}

// multiples returns a tick at each multiple of digit × 10^exponent.
func (s span) multiples(digit int64, exponent int) []plot.Tick {
	const slack = 1e-9 // of a step, so that rounding loses no tick at an end
	step := decimal(digit, exponent)
	plain := isPlain(max(math.Abs(s.low), math.Abs(s.high)))
	var ticks []plot.Tick
	for k := int64(math.Ceil(s.low/step - slack)); k <= int64(math.Floor(s.high/step+slack)); k++ {
		v := decimal(k*digit, exponent)
		label := scientific(v)
		if plain {
			label = strconv.FormatFloat(v, 'f', max(0, -exponent), 64)
		}
		ticks = append(ticks, plot.Tick{Value: min(max(v, s.low), s.high), Label: label})
	}
	return ticks
}

// logTicks labels decades, or 1, 2 and 5 in each if they are few. It returns nil if even those are too few.
func (s span) logTicks() []plot.Tick {
	const fewest = 3
	first, last := int(math.Floor(math.Log10(s.low))), int(math.Ceil(math.Log10(s.high)))
	stride := 1 + (last-first-1)/(mostTicks+1)
	plain := isPlain(s.low) && isPlain(s.high)
	for _, labelled := range [][]int64{{1}, {1, 2, 5}} {
		var ticks []plot.Tick
		labels := 0
		for exponent := first; exponent <= last; exponent++ {
			for digit := int64(1); digit <= 9 && (digit == 1 || stride == 1); digit++ {
				t := plot.Tick{Value: decimal(digit, exponent)}
				if t.Value < s.low || t.Value > s.high {
					continue
				}
				if exponent%stride == 0 && slices.Contains(labelled, digit) {
					labels++
					if t.Label = scientific(t.Value); plain {
						t.Label = strconv.FormatFloat(t.Value, 'f', -1, 64)
					}
				}
				ticks = append(ticks, t)
			}
		}
		if labels >= fewest {
			return ticks
		}
	}
	return nil
}

// isPlain reports whether numbers of this size read best without an exponent.
func isPlain(size float64) bool { return 1e-3 <= size && size < 1e5 }

// decimal returns the float nearest to n × 10^exponent, whose shortest form has only n's digits.
func decimal(n int64, exponent int) float64 {
	v, _ := strconv.ParseFloat(strconv.FormatInt(n, 10)+"e"+strconv.Itoa(exponent), 64) // too large gives Inf
	return v
}

// scientific writes v as 2.5e6 or 1e-14.
func scientific(v float64) string {
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(v, 'e', -1, 64), "e")
	if n, _ := strconv.Atoi(exponent); n != 0 {
		return mantissa + "e" + strconv.Itoa(n)
	}
	return mantissa
}
