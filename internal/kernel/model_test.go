//go:build model

package kernel

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// This file models the speed of the NEON kernels on a machine that has no Arm
// core. qemu lists the instructions that one call executes, and llvm-mca
// schedules them as if every load hit the cache and every branch were foreseen.
// It needs Debian's qemu-user and llvm-19.

const (
	llvmSuffix   = "-19"
	callVariable = "PINN_MODEL_CALL"
)

// A width caps the operations dispatched in a cycle. LLVM's are about twice these, and would hide loop overhead.
var cores = []struct{ name, width string }{{"neoverse-n1", "4"}, {"neoverse-v1", "8"}, {"neoverse-v2", "8"}}

// modelled is one call of a kernel. Its work is in multiply-adds for a product, and otherwise in elements.
type modelled struct {
	kernel, shape string
	work          int
	run           func()
}

func modelledCalls() (calls []modelled) {
	add := func(kernel, shape string, work int, run func()) {
		calls = append(calls, modelled{kernel, shape, work, run})
	}
	for _, s := range [][3]int{{64, 64, 48}, {10, 10, 8}, {10, 10, 200}, {13, 13, 9}, {21, 21, 35}, {60, 60, 11}, {1, 32, 64}} {
		a, b, c := filled(s[0], s[1]), filled(s[1], s[2]), filled(s[0], s[2])
		add("mul", fmt.Sprint(s), s[0]*s[1]*s[2], func() { active.mul(c, a.Data, a.Stride, 1, b, subtract) })
	}
	const n, points = 20, 96
	jet := laplacian(rand.New(rand.NewPCG(1, 2)), points, points, 2)
	z, h, square, pairs := filled(n, jet.Cols()), filled(n, jet.Cols()), filled(n, n), filled(n*n, 32)
	c, x, y := NewActivator(0, jet).arrange(n), z.Row(0), h.Row(0)
	add("dots", fmt.Sprint([]int{n, z.Cols, n}), n*n*z.Cols, func() { active.dots(square, z, h) })
	add("outer", fmt.Sprint(z.Cols/pairs.Cols, " segments"), n*n*z.Cols, func() { active.outer(pairs, z, h, false) })
	add("transpose", "", n*n, func() { active.transpose(square, z.View(0, 0, n, n)) })
	add("dot", "", len(x), func() { active.dot(x, y) })
	add("addScaled", "", len(x), func() { active.addScaled(y, x, 2) })
	add("tanh", "", len(x), func() { active.tanh(y, x) })
	add("exp", "", len(x), func() { active.exp(y, x) })
	add("sin", "", len(x), func() { active.sin(y, x) })
	add("forwardTanh", "", n*z.Cols, func() { active.forwardTanh(c, h, z) })
	add("backwardTanh", "", n*z.Cols, func() { active.backwardTanh(c, h, h, z, h) })
	return calls
}

func TestModelOfNEON(t *testing.T) {
	calls := modelledCalls()
	if i, err := strconv.Atoi(os.Getenv(callVariable)); err == nil {
		calls[i].run()
		return
	}
	binary := filepath.Join(t.TempDir(), "kernel.test")
	output(t, "", "env", "GOOS=linux", "GOARCH=arm64", "go", "test", "-c", "-tags", "model", "-o", binary)
	fmt.Println("For", cores, "work a cycle over the whole call (and cycles a pass of its busiest loop):")
	for i, call := range calls {
		code := disassemble(t, binary, call.kernel)
		t.Setenv(callVariable, strconv.Itoa(i))
		whole := trace(t, binary, code)
		loop := busiestLoop(whole)
		fmt.Printf("%-13s%-12s loop of %3d", call.kernel, call.shape, len(loop))
		for _, core := range cores {
			cycles := func(addresses []uint64) float64 { return schedule(t, core.name, core.width, code, addresses) }
			fmt.Printf("  %5.2f (%5.1f)", float64(call.work)/cycles(whole), cycles(loop))
		}
		fmt.Println()
	}
}

func output(t *testing.T, input, program string, args ...string) string {
	var complaints strings.Builder
	command := exec.CommandContext(t.Context(), program, args...)
	command.Stdin, command.Stderr = strings.NewReader(input), &complaints
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, &complaints)
	}
	return string(out)
}

func matches(t *testing.T, pattern, text string) [][]string {
	found := regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1)
	if found == nil {
		t.Fatalf("nothing matches %s", pattern)
	}
	return found
}

func number(t *testing.T, digits string, base int) uint64 {
	n, err := strconv.ParseUint(digits, base, 64)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

// listing is a kernel's instructions by address.
type listing map[uint64]string

func disassemble(t *testing.T, binary, kernel string) listing {
	text := output(t, "", "llvm-objdump"+llvmSuffix, "--no-show-raw-insn",
		"--disassemble-symbols=pinn/internal/kernel."+kernel+"NEON.abi0", binary)
	code, target := listing{}, regexp.MustCompile(`0x\w+ <.*`)
	for _, m := range matches(t, `(?m)^ +(\w+):\s+(.*)$`, text) {
		code[number(t, m[1], 16)] = target.ReplaceAllString(m[2], ".")
	}
	return code
}

// trace lists the addresses in code that the binary executes, in order.
func trace(t *testing.T, binary string, code listing) (addresses []uint64) {
	first, last := ^uint64(0), uint64(0)
	for address := range code {
		first, last = min(first, address), max(last, address)
	}
	path := filepath.Join(t.TempDir(), "trace")
	// An instruction that a signal interrupts would be listed twice.
	output(t, "", "qemu-aarch64", "-E", "GODEBUG=asyncpreemptoff=1", "-singlestep", "-d", "exec,nochain",
		"-dfilter", fmt.Sprintf("%#x..%#x", first, last), "-D", path, binary, "-test.run="+t.Name())
	for _, m := range matches(t, `\[\w+/(\w+)/`, string(readText(t, path))) {
		addresses = append(addresses, number(t, m[1], 16))
	}
	return addresses
}

// busiestLoop is the innermost loop in which a trace executes the most instructions.
func busiestLoop(addresses []uint64) (loop []uint64) {
	seen, executed, most := map[uint64]int{}, map[uint64]int{}, 0
	for i, address := range addresses {
		if start, again := seen[address]; again && address < addresses[i-1] && slices.IsSorted(addresses[start:i]) {
			if executed[address] += i - start; executed[address] > most {
				loop, most = addresses[start:i], executed[address]
			}
		}
		seen[address] = i
	}
	return loop
}

// schedule returns the cycles that some instructions take, when they are repeated.
func schedule(t *testing.T, core, width string, code listing, addresses []uint64) float64 {
	const instructions = 50_000 // enough to make the start of the pipeline negligible
	var text strings.Builder
	for _, address := range addresses {
		text.WriteString(code[address] + "\n")
	}
	repeats := ceilDiv(instructions, len(addresses))
	report := output(t, text.String(), "llvm-mca"+llvmSuffix, "-mtriple=aarch64", "-mcpu="+core, "-dispatch="+width,
		fmt.Sprint("-iterations=", repeats), "-instruction-info=false", "-resource-pressure=false")
	return float64(number(t, matches(t, `Total Cycles: +(\d+)`, report)[0][1], 10)) / float64(repeats)
}
