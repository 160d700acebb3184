package figure

import (
	"bytes"
	"compress/zlib"
	"io"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// inflated returns the contents of a PDF's compressed streams.
func inflated(pdf []byte) (all []byte) {
	for _, part := range bytes.Split(pdf, []byte("\nstream\n"))[1:] {
		if r, err := zlib.NewReader(bytes.NewReader(part)); err == nil {
			data, _ := io.ReadAll(r)
			all = append(all, data...)
		}
	}
	return all
}

func TestPDFKeepsNamesAsTextInItsOwnFont(t *testing.T) {
	lone := Series{Name: "𝜃", X: []float64{1}, Y: []float64{1}}
	pdf := save(t, Figure{
		Title: `θ) Tj \ °C`, Curves: []Curves{{Series: []Series{lone}}},
		Maps: []Map{sampled(func(x, y float64) float64 { return x * y })}, Contours: true,
	}, "f.PDF")
	for _, part := range []string{"%PDF-", "/FontFile2", "/ToUnicode", "/Subtype /Image", "%%EOF"} {
		if !bytes.Contains(pdf, []byte(part)) {
			t.Errorf("the file has no %s", part)
		}
	}
	title, err := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().Bytes([]byte(`θ) Tj \ °C`))
	if err != nil {
		t.Fatal(err)
	}
	title = bytes.ReplaceAll(bytes.ReplaceAll(title, []byte(`\`), []byte(`\\`)), []byte(")"), []byte(`\)`))
	for _, text := range []string{string(title), "\xff\xfd"} {
		if !bytes.Contains(inflated(pdf), []byte("("+text+") Tj")) {
			t.Errorf("the page does not show %q", text)
		}
	}
}
