package main

import (
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/sirupsen/logrus"
	"golang.org/x/term"

	"pinn/train"
)

const (
	barPeriod = 100 * time.Millisecond
	logPeriod = 2 * time.Second
	barSteps  = 1000
	barWidth  = 20
	// eventWidth keeps the bar's line within 80 columns.
	eventWidth = 20
)

// newBar returns a progress bar, or nil if standard error is not a terminal.
func newBar(steps int) *progressbar.ProgressBar {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil
	}
	return progressbar.NewOptions(steps, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetWidth(barWidth),
		progressbar.OptionSetPredictTime(false), progressbar.OptionShowDescriptionAtLineEnd(), progressbar.OptionClearOnFinish())
}

// clearBar takes a bar, if there is one, off the screen. A failure to draw is no reason to stop work.
func clearBar(bar *progressbar.ProgressBar) {
	if bar != nil {
		_ = bar.Clear()
	}
}

// meter shows training as a bar on a terminal, and as log lines elsewhere.
type meter struct {
	bar    *progressbar.ProgressBar
	period time.Duration
	shown  time.Time
	// event is the latest decision that is not yet shown.
	event string
}

func newMeter() *meter {
	m := &meter{bar: newBar(barSteps), period: logPeriod, shown: time.Now()}
	if m.bar != nil {
		m.period = barPeriod
	}
	return m
}

func (m *meter) update(p train.Progress) {
	if p.Event != "" {
		m.event = p.Event
	}
	if time.Since(m.shown) < m.period {
		return
	}
	m.shown = time.Now()
	if m.bar != nil {
		m.bar.Describe(fmt.Sprintf("iteration %d, loss %.1e %s", p.Iteration, p.Loss, clip(m.event, eventWidth)))
		_ = m.bar.Set(min(max(0, int(p.Fraction*barSteps)), barSteps-1)) // a full bar would never be drawn again
		return
	}
	fields := logrus.Fields{"iteration": p.Iteration, "loss": small(p.Loss), "t": number("%.4g", p.Time), "percent": int(100 * p.Fraction)}
	if m.event != "" {
		fields["event"], m.event = m.event, ""
	}
	logrus.WithFields(fields).Info("training")
}
