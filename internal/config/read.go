package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pinn/internal/input"
)

const (
	// MaxBytes is the size of the largest problem file.
	MaxBytes = 1 << 20
	// maxDepth limits the nesting of tables and lists; a tableau's matrix needs four.
	maxDepth = 16
)

// plainSpace replaces what looks like a line's end or a space in text pasted from elsewhere.
var plainSpace = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ")

// Load reads the file at path and applies sets, each KEY=VALUE, in order.
func Load(path string, sets []string) (*Document, error) {
	text, err := ReadFile(path, MaxBytes)
	if err != nil {
		return nil, err
	}
	return Parse(path, text, sets)
}

// ReadFile reads a user's file of at most limit bytes.
func ReadFile(path string, limit int) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, input.Errorf("%w", err)
	}
	defer func() { _ = f.Close() }()
	if info, err := f.Stat(); err == nil && info.Size() > int64(limit) {
		return nil, tooLarge(path, limit)
	}
	// A pipe has no size until it is read.
	data, err := io.ReadAll(io.LimitReader(f, int64(limit)+1))
	if err != nil {
		return nil, input.Errorf("%w", err)
	}
	if len(data) > limit {
		return nil, tooLarge(path, limit)
	}
	return data, nil
}

func tooLarge(name string, limit int) error {
	return input.Errorf("%s: the file is larger than the limit of %d MiB", name, limit>>20)
}

// Parse is [Load] for text in memory; name stands for the file in messages.
func Parse(name string, text []byte, sets []string) (*Document, error) {
	if len(text) > MaxBytes {
		return nil, tooLarge(name, MaxBytes)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), text)
	if err != nil {
		return nil, input.Errorf("%s: %w; save the file as UTF-8", name, err)
	}
	d := &Document{name: name, text: []byte(plainSpace.Replace(string(text))), root: newTable("", nowhere)}
	if err := d.read(); err != nil {
		return nil, err
	}
	for _, set := range sets {
		if err := d.set(set); err != nil {
			return nil, err
		}
	}
	return d, nil
}

func newTable(key string, offset int) *node {
	return &node{key: key, offset: offset, kind: unstable.Table, fields: map[string]*node{}}
}

func (d *Document) read() error {
	var p unstable.Parser
	p.Reset(d.text)
	table := d.root
	for p.NextExpression() {
		e := p.Expression()
		path, offset := keyOf(e)
		var err error
		switch e.Kind {
		case unstable.KeyValue:
			err = d.assign(table, path, e.Value(), offset)
		case unstable.Table:
			table, err = d.open(d.root, path, offset)
		default:
			err = d.errorAt(offset, strings.Join(path, "."), errors.New("write a table's name in single brackets"))
		}
		if err != nil {
			return err
		}
	}
	var syntax *unstable.ParserError
	if errors.As(p.Error(), &syntax) {
		// The highlight is a slice of the text, so their capacities differ by its offset.
		return d.syntaxError(min(max(cap(d.text)-cap(syntax.Highlight), 0), len(d.text)), syntax)
	}
	return p.Error()
}

func (d *Document) syntaxError(offset int, cause error) error {
	line, _, _ := bytes.Cut(d.text[bytes.LastIndexByte(d.text[:offset], '\n')+1:], []byte("\n"))
	return d.errorAt(offset, "", fmt.Errorf(
		`not valid TOML: %w, in %.80q; write key = 0.5, key = "a formula" in straight quotes, or key = [0, "2*pi"]`,
		cause, bytes.TrimSpace(line)))
}

func keyOf(e *unstable.Node) (path []string, offset int) {
	for it := e.Key(); it.Next(); {
		path, offset = append(path, string(it.Node().Data)), int(it.Node().Raw.Offset)
	}
	return path, offset
}

// open returns the table at path below table, making what is missing.
func (d *Document) open(table *node, path []string, offset int) (*node, error) {
	for _, name := range path {
		name = canonical(table.key, name)
		next := table.fields[name]
		if next == nil || next.kind != unstable.Table {
			next = newTable(join(table.key, name), offset)
			if err := d.put(table, name, next); err != nil {
				return nil, err
			}
		}
		table = next
	}
	return table, nil
}

// put stores n in table. An override replaces a value and keeps its place in the order.
func (d *Document) put(table *node, name string, n *node) error {
	old := table.fields[name]
	switch {
	case name == "" || strings.Contains(name, "."):
		return Value{d, n}.Errorf("a name cannot be empty or hold a dot")
	case strings.Count(n.key, ".") >= maxDepth:
		return Value{d, n}.Errorf("tables are nested deeper than the limit of %d", maxDepth)
	case old == nil:
		table.names = append(table.names, name)
	case n.offset != fromSet:
		return Value{d, n}.Errorf("already set on line %d; keep one of the two", d.line(old.offset))
	}
	table.fields[name] = n
	return nil
}

func (d *Document) assign(table *node, path []string, value *unstable.Node, offset int) error {
	table, err := d.open(table, path[:len(path)-1], offset)
	if err != nil {
		return err
	}
	name := canonical(table.key, path[len(path)-1])
	n, err := d.convert(value, join(table.key, name), offset, 0)
	if err != nil {
		return err
	}
	return d.put(table, name, n)
}

// convert copies a value out of the parser, inside depth lists.
func (d *Document) convert(value *unstable.Node, key string, offset, depth int) (*node, error) {
	n := &node{key: key, offset: offset, kind: value.Kind}
	if depth+strings.Count(key, ".") > maxDepth {
		return nil, Value{d, n}.Errorf("lists and tables are nested deeper than the limit of %d", maxDepth)
	}
	switch value.Kind {
	case unstable.Array:
		for it := value.Children(); it.Next(); {
			item, err := d.convert(it.Node(), key, offset, depth+1)
			if err != nil {
				return nil, err
			}
			n.items = append(n.items, item)
		}
	case unstable.InlineTable:
		n = newTable(key, offset)
		for it := value.Children(); it.Next(); {
			path, _ := keyOf(it.Node())
			if err := d.assign(n, path, it.Node().Value(), offset); err != nil {
				return nil, err
			}
		}
	case unstable.Integer, unstable.Float:
		n.text = strings.ReplaceAll(string(value.Data), "_", "")
		if whole, err := strconv.ParseInt(n.text, 0, 64); err == nil {
			n.text = strconv.FormatInt(whole, 10)
		}
	default:
		n.text = string(value.Data)
	}
	return n, nil
}
