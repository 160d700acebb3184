package serve

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"

	"pinn/internal/input"
)

const floatBytes = 8

// stream carries messages: a line of JSON, and then columns of little-endian float64.
type stream struct {
	in      *bufio.Reader
	out     io.Writer
	scratch []byte
}

func newStream(in io.Reader, out io.Writer) *stream {
	return &stream{in: bufio.NewReaderSize(in, maxLine), out: out}
}

// receive reads a request and its points. It returns io.EOF only between requests.
func (s *stream) receive(inputs int, points *columns) (request, error) {
	var r request
	line, err := s.in.ReadSlice('\n')
	switch {
	case errors.Is(err, bufio.ErrBufferFull):
		return r, input.Errorf("its line is longer than the limit of %d bytes; end the JSON with a newline", maxLine)
	case errors.Is(err, io.EOF) && len(line) > 0:
		return r, input.Errorf("the input ends inside its line; end the JSON with a newline")
	case err != nil:
		return r, err
	}
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&r); err != nil {
		return r, input.Errorf("cannot read it (%s); send a line of JSON with fields, points and lengths, as docs/python.md says", err.Error())
	}
	if err := r.check(inputs); err != nil {
		return r, err
	}
	points.resize(inputs, r.Points)
	for c, column := range points.each {
		if err := s.readColumn(column, r.Lengths[c]); err != nil {
			return r, err
		}
	}
	return r, nil
}

// readColumn fills a column from length values: all of its own, or one to repeat.
func (s *stream) readColumn(column []float64, length int) error {
	s.scratch = slices.Grow(s.scratch[:0], floatBytes*length)[:floatBytes*length]
	data, stride := s.scratch, floatBytes
	if _, err := io.ReadFull(s.in, data); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return input.Errorf(`the input ends inside its points; send %d bytes for each value that "lengths" counts`, floatBytes)
	} else if err != nil {
		return err
	}
	if length == 1 {
		stride = 0
	}
	for i := range column {
		column[i] = math.Float64frombits(binary.LittleEndian.Uint64(data[i*stride:]))
	}
	return nil
}

// send writes a message in one piece, so that the client wakes once.
func send[Head greeting | reply](s *stream, head Head, values [][]float64) error {
	line, err := json.Marshal(head)
	if err != nil {
		return err
	}
	data := append(append(s.scratch[:0], line...), '\n')
	for _, column := range values {
		for _, v := range column {
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(v))
		}
	}
	s.scratch = data
	_, err = s.out.Write(data)
	return err
}

// columns are equally long, and keep their memory from one request to the next.
type columns struct {
	each [][]float64
	data []float64
}

func (c *columns) resize(count, length int) {
	c.each, c.data = c.each[:0], slices.Grow(c.data[:0], count*length)
	for i := range count {
		c.each = append(c.each, c.data[i*length:(i+1)*length:(i+1)*length])
	}
}
