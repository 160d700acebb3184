package figure

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// pdfFont is the one face of [textStyle].
const pdfFont = "LiberationSans"

// pdfCanvas is a [vg.Canvas] whose text is Unicode. Gonum's own vgpdf writes UTF-8 into a Windows-1252
// font, which garbles a name such as θ. Errors gather in doc.
type pdfCanvas struct {
	doc    *fpdf.Fpdf
	height vg.Length
	images int
}

func (b block) writePDF(w io.Writer) error {
	doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: fpdf.UnitPoint, Size: fpdf.SizeType{Wd: b.size.X.Points(), Ht: b.size.Y.Points()}})
	doc.AddUTF8FontFromBytes(pdfFont, "", liberationsansregular.TTF)
	doc.SetLineJoinStyle("round")
	doc.AddPage()
	canvas := &pdfCanvas{doc: doc, height: b.size.Y}
	vg.Initialize(canvas)
	b.draw(draw.NewCanvas(canvas, b.size.X, b.size.Y))
	return doc.Output(w)
}

// place measures from the top, as fpdf does. It turns that back, so transforms see vg's own coordinates.
func (c *pdfCanvas) place(p vg.Point) (x, y float64) { return p.X.Points(), (c.height - p.Y).Points() }

func (c *pdfCanvas) SetLineWidth(width vg.Length) { c.doc.SetLineWidth(width.Points()) }

func (c *pdfCanvas) SetLineDash(pattern []vg.Length, offset vg.Length) {
	lengths := make([]float64, len(pattern))
	for i, length := range pattern {
		lengths[i] = length.Points()
	}
	c.doc.SetDashPattern(lengths, offset.Points())
}

// SetColor takes opaque colours, since many journals refuse transparency.
func (c *pdfCanvas) SetColor(colour color.Color) {
	r, g, b, _ := colour.RGBA()
	for _, set := range []func(r, g, b int){c.doc.SetDrawColor, c.doc.SetFillColor, c.doc.SetTextColor} {
		set(int(r>>8), int(g>>8), int(b>>8))
	}
}

func (c *pdfCanvas) Rotate(radians float64) {
	sin, cos := math.Sincos(radians)
	c.doc.Transform(fpdf.TransformMatrix{A: cos, B: sin, C: -sin, D: cos})
}

func (c *pdfCanvas) Translate(by vg.Point) {
	c.doc.Transform(fpdf.TransformMatrix{A: 1, D: 1, E: by.X.Points(), F: by.Y.Points()})
}

func (c *pdfCanvas) Scale(x, y float64) { c.doc.Transform(fpdf.TransformMatrix{A: x, D: y}) }

func (c *pdfCanvas) Push() { c.doc.TransformBegin() }

func (c *pdfCanvas) Pop() { c.doc.TransformEnd() }

func (c *pdfCanvas) Stroke(path vg.Path) { c.paint(path, "D") }

func (c *pdfCanvas) Fill(path vg.Path) { c.paint(path, "F") }

func (c *pdfCanvas) paint(path vg.Path, style string) {
	for _, part := range path {
		switch part.Type {
		case vg.MoveComp:
			c.doc.MoveTo(c.place(part.Pos))
		case vg.LineComp:
			c.doc.LineTo(c.place(part.Pos))
		case vg.CloseComp:
			c.doc.ClosePath()
		default:
			c.doc.SetErrorf("figure: a path for a PDF has a curve, and must be of straight lines")
		}
	}
	c.doc.DrawPath(style)
}

func (c *pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	c.doc.SetFont(pdfFont, "", face.Font.Size.Points())
	x, y := c.place(at)
	c.doc.Text(x, y, strings.Map(func(r rune) rune {
		if r > math.MaxUint16 { // fpdf's UTF-16 has no surrogates
			return unicode.ReplacementChar
		}
		return r
	}, text))
}

func (c *pdfCanvas) DrawImage(where vg.Rectangle, img image.Image) {
	var file bytes.Buffer
	c.doc.SetError(png.Encode(&file, img))
	c.images++
	name, options := strconv.Itoa(c.images), fpdf.ImageOptions{ImageType: "png"}
	c.doc.RegisterImageOptionsReader(name, options, &file)
	x, y := c.place(vg.Point{X: where.Min.X, Y: where.Max.Y})
	c.doc.ImageOptions(name, x, y, where.Size().X.Points(), where.Size().Y.Points(), false, options, 0, "")
}
