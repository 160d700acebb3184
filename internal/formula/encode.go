package formula

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unique"

	"pinn/internal/input"
)

// maxStored limits what Decode reads: the derivatives of the largest formula fit.
const maxStored = 4 * maxNodes

// stored is the JSON form. A node is its operation and then its operands, which are positions
// among the earlier nodes: "num 0.5", "var x", "* 0 1". A table's last operand is a position in Tables.
type stored struct {
	Nodes  []string `json:"nodes"`
	Tables []table  `json:"tables,omitempty"`
	Roots  []int    `json:"roots"`
}

const absentRoot = -1

// Encode writes exprs as JSON, exactly, with each shared subexpression once.
func Encode(exprs []Expr) []byte {
	var s stored
	seen, position := map[Expr]bool{}, map[Expr]int{{}: absentRoot}
	tables := map[unique.Handle[string]]int{}
	for _, root := range exprs {
		root.walk(seen, func(e Expr) {
			words := []string{e.Op()}
			for _, a := range e.Args() {
				words = append(words, strconv.Itoa(position[a]))
			}
			if v, ok := e.Number(); ok {
				words = append(words, strconv.FormatFloat(v, 'g', -1, 64))
			} else if e.op() == opVar {
				words = append(words, e.Name())
			} else if rows := e.h.Value().text; e.op().tabular() {
				if _, ok := tables[rows]; !ok {
					tables[rows] = len(s.Tables)
					s.Tables = append(s.Tables, unpack(rows))
				}
				words = append(words, strconv.Itoa(tables[rows]))
			}
			position[e] = len(s.Nodes)
			s.Nodes = append(s.Nodes, strings.Join(words, " "))
		})
		s.Roots = append(s.Roots, position[root])
	}
	data, err := json.Marshal(s)
	if err != nil {
		panic(err) // tables are finite, and nothing else can fail
	}
	return data
}

// Decode reads what [Encode] wrote.
func Decode(data []byte) ([]Expr, error) {
	exprs, err := decode(data)
	if err != nil {
		return nil, input.Errorf("the stored formulas are damaged: %w; restore the file or train again", err)
	}
	return exprs, nil
}

func decode(data []byte) ([]Expr, error) {
	var s stored
	err := json.Unmarshal(data, &s)
	if err != nil {
		return nil, err
	}
	if len(s.Nodes) > maxStored {
		return nil, fmt.Errorf("there are more than %d operations", maxStored)
	}
	tables := make([]unique.Handle[string], len(s.Tables))
	for i, t := range s.Tables {
		if tables[i], err = t.pack(); err != nil {
			return nil, err
		}
	}
	nodes := make([]Expr, len(s.Nodes))
	for i, text := range s.Nodes {
		if nodes[i] = decodeNode(text, nodes[:i], tables); !nodes[i].Valid() {
			return nil, fmt.Errorf("operation %d is malformed", i)
		}
	}
	exprs := make([]Expr, len(s.Roots))
	for i, root := range s.Roots {
		if root < absentRoot || root >= len(nodes) {
			return nil, fmt.Errorf("formula %d refers to nothing", i)
		}
		if root != absentRoot {
			exprs[i] = nodes[root]
		}
	}
	return exprs, nil
}

// decodeNode returns the absent Expr if text is malformed.
func decodeNode(text string, earlier []Expr, tables []unique.Handle[string]) Expr {
	name, rest, _ := strings.Cut(text, " ")
	n := node{op: opNamed[name]}
	switch n.op {
	case opAbsent:
		return Expr{}
	case opVar:
		return Var(rest)
	case opNum:
		v, err := strconv.ParseFloat(rest, 64)
		if err != nil {
			return Expr{}
		}
		return Num(v)
	}
	if n.op.tabular() {
		var which string
		rest, which, _ = strings.Cut(rest, " ")
		if n.text = pick(tables, which); n.text == (unique.Handle[string]{}) {
			return Expr{}
		}
	}
	words := strings.SplitN(rest, " ", maxArity+1)
	if len(words) != ops[n.op].arity {
		return Expr{}
	}
	args := make([]Expr, len(words))
	for i, word := range words {
		if args[i] = pick(earlier, word); !args[i].Valid() {
			return Expr{}
		}
	}
	return intern(n, args...)
}

// pick returns the element at a position given in decimal, or the zero value if there is none.
func pick[T comparable](list []T, position string) (element T) {
	if i, err := strconv.Atoi(position); err == nil && 0 <= i && i < len(list) {
		return list[i]
	}
	return element
}
