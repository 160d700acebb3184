package formula

import (
	"regexp"
	"slices"
	"strings"

	"pinn/internal/input"
)

type tokenKind int

const (
	tokenNumber tokenKind = iota + 1
	tokenName
	tokenString
	tokenSymbol
)

type token struct {
	kind tokenKind
	text string
}

// pasted maps the typography of papers and word processors to plain text.
var pasted = strings.NewReplacer(
	"−", "-", "–", "-", "‐", "-", "‑", "-", "×", "*", "·", "*", "⋅", "*", "∙", "*", "∗", "*", "÷", "/", "∕", "/",
	"≤", "<=", "≥", ">=", "≠", "!=", "**", "^", "&&", "and", "&", "and", "||", "or", "|", "or",
)

var superscripts = strings.NewReplacer(
	"⁰", "0", "¹", "1", "²", "2", "³", "3", "⁴", "4", "⁵", "5", "⁶", "6", "⁷", "7", "⁸", "8", "⁹", "9", "⁻", "-",
)

const (
	namePattern  = `[\pL_][\pL\pM\p{Nd}_₀-₉]*`
	digitPattern = `\d(?:_?\d)*`
)

// tokenPattern has a group for each of: space, number, name, string, superscript, symbol.
var tokenPattern = regexp.MustCompile(`^(?:` +
	`((?:[\s\pZ\p{Cf}]|\\\r?\n)+)|` +
	`((?:` + digitPattern + `(?:\.(?:` + digitPattern + `)?)?|\.\d+)(?:[eE][-−+]?\d+)?)|` +
	`((?:∇(?:²|\^2|\s*[·⋅∙])?|∆)\s*(?:` + namePattern + `)?|(?:(?:np|numpy|torch|math|jnp)\.)?` + namePattern + `)|` +
	`("[^"]*"|'[^']*')|` +
	`(⁻?[⁰¹²³⁴-⁹]+)|` +
	`(\*\*|[<>=!]=|&&|\|\||(?s:.)))`)

var nablas = strings.NewReplacer("∇^2", "∇²", "∆", "∇²", "⋅", "·", "∙", "·")

func tokenize(text string) ([]token, error) {
	if len(text) > maxLength {
		return nil, input.Errorf("the formula is longer than the limit of %d bytes; name its parts under [constants]", maxLength)
	}
	var tokens []token
	for text != "" {
		m := tokenPattern.FindStringSubmatch(text)
		text = text[len(m[0]):]
		switch number, name, quoted, raised, symbol := m[2], m[3], m[4], m[5], m[6]; {
		case number != "":
			tokens = append(tokens, token{tokenNumber, pasted.Replace(number)})
		case name != "":
			name = nablas.Replace(strings.Join(strings.Fields(name), ""))
			tokens = append(tokens, token{tokenName, name})
		case quoted != "":
			tokens = append(tokens, token{tokenString, quoted[1 : len(quoted)-1]})
		case raised != "":
			tokens = append(tokens, token{tokenSymbol, "^"}, token{tokenNumber, superscripts.Replace(raised)})
		case symbol != "":
			tokens = append(tokens, token{tokenSymbol, pasted.Replace(symbol)})
		}
	}
	return tokens, nil
}

func (t token) is(symbols ...string) bool {
	return t.kind == tokenSymbol && slices.Contains(symbols, t.text)
}
