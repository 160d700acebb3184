// Command gen writes the amd64 assembly of package kernel, once for each
// vector width. Run it with go generate in that package.
package main

import (
	"flag"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"
)

// width is all that differs between the instruction sets.
type width struct {
	name  string
	lanes int
	spec  reg.Spec
}

var widths = []width{{"avx2", 4, reg.S256}, {"avx512", 8, reg.S512}}

func main() {
	dir := flag.String("dir", "..", "directory to write to")
	flag.Parse()
	operands, err := loadTypes("../operands.go")
	if err != nil {
		log.Fatal(err)
	}
	for _, w := range widths {
		if err := generate(w, operands, *dir); err != nil {
			log.Fatal(err)
		}
	}
}

func loadTypes(path string) (*types.Package, error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, nil, 0)
	if err != nil {
		return nil, err
	}
	return new(types.Config).Check("kernel", files, []*ast.File{file}, nil)
}

func generate(w width, operands *types.Package, dir string) error {
	g := &generator{Context: build.NewContext(), width: w, operands: operands}
	g.ConstraintExpr("!purego")
	g.pool = g.StaticGlobal("constants")
	g.mul()
	g.dots()
	g.outer()
	g.transpose()
	g.arithmetic()
	g.reductions()
	g.adam()
	g.elementary()
	g.chainRule()
	g.writeConstants()

	file, err := g.Result()
	if err != nil {
		return err
	}
	if err := pass.Compile.Execute(file); err != nil {
		return err
	}
	config := printer.Config{Name: "internal/kernel/gen", Pkg: "kernel"}
	assembly, err := printer.NewGoAsm(config).Print(file)
	if err != nil {
		return err
	}
	stubs, err := printer.NewStubs(config).Print(file)
	if err != nil {
		return err
	}
	if stubs, err = format.Source(append(stubs, g.table()...)); err != nil {
		return err
	}
	base := filepath.Join(dir, w.name+"_amd64")
	if err := os.WriteFile(base+".s", assembly, 0o644); err != nil {
		return err
	}
	return os.WriteFile(base+".go", stubs, 0o644)
}

// table is the Go declaration that gathers the functions into a kernel set.
func (g *generator) table() string {
	var b strings.Builder
	fmt.Fprintf(&b, "\nvar %s = kernels{\nname: %q,\n", g.name, g.name)
	for _, field := range g.fields {
		fmt.Fprintf(&b, "%s: %s,\n", field, g.symbol(field))
	}
	return b.String() + "}\n"
}

func (g *generator) symbol(field string) string { return field + strings.ToUpper(g.name) }
