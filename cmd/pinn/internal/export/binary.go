package export

import (
	"encoding/binary"
	"io"
	"math"
	"os"
	"slices"

	"pinn/internal/replace"
)

const floatBytes = 8

// writeFloats writes values as little-endian float64.
func writeFloats(w io.Writer, values []float64) error {
	const block = 1 << 13
	b := make([]byte, 0, floatBytes*min(len(values), block))
	for part := range slices.Chunk(values, block) {
		b = b[:0]
		for _, v := range part {
			b = binary.LittleEndian.AppendUint64(b, math.Float64bits(v))
		}
		if _, err := w.Write(b); err != nil {
			return err
		}
	}
	return nil
}

// writeFields writes one whole field after another, each to the writer that begin returns.
// So that Fill sees each point once, the fields after the first wait in a file in folder.
func (d Data) writeFields(order strides, folder string, begin func(field string) (io.Writer, error)) error {
	size, err := d.size()
	if err != nil || len(d.Fields) == 0 {
		return err
	}
	length := floatBytes * int64(size)
	first, err := begin(d.Fields[0])
	if err != nil {
		return err
	}
	writers, waiting := []io.Writer{first}, d.Fields[1:]
	var spool *os.File
	if len(waiting) > 0 {
		if spool, err = os.OpenFile(replace.DraftIn(folder), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600); err != nil {
			return err
		}
		defer func() { _, _ = spool.Close(), os.Remove(spool.Name()) }()
	}
	for k := range waiting {
		writers = append(writers, io.NewOffsetWriter(spool, int64(k)*length))
	}
	err = d.each(order, func(_, out [][]float64) error {
		for k, w := range writers {
			if err := writeFloats(w, out[k]); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for k, name := range waiting {
		w, err := begin(name)
		if err != nil {
			return err
		}
		if _, err := io.Copy(w, io.NewSectionReader(spool, int64(k)*length, length)); err != nil {
			return err
		}
	}
	return nil
}
