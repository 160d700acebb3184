//go:build long

package scripts

import (
	"archive/zip"
	"bytes"
	"debug/buildinfo"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// The modules are read from the binary, and so not from the tool that gathers their licences.
func TestArchiveCarriesEveryNotice(t *testing.T) {
	dist := t.TempDir()
	release := exec.Command("sh", "release.sh", "test", "windows/amd64")
	release.Env = append(os.Environ(), "DIST="+dist)
	if out, err := release.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	const name = "pinn-test-windows-amd64"
	archive := must(zip.OpenReader(filepath.Join(dist, name+".zip")))(t)
	defer func() { _ = archive.Close() }()
	const folder = name + "/third-party/"

	binary := must(fs.ReadFile(archive, name+"/pinn.exe"))(t)
	modules := must(buildinfo.Read(bytes.NewReader(binary)))(t).Deps
	if len(modules) == 0 {
		t.Fatal("the binary lists no modules")
	}
	licence := regexp.MustCompile(`(?i)/(licen[cs]e|copying)[^/]*$`)
	for _, module := range modules {
		if !slices.ContainsFunc(archive.File, func(f *zip.File) bool {
			return strings.HasPrefix(f.Name, folder+module.Path+"/") && licence.MatchString(f.Name) && f.UncompressedSize64 > 0
		}) {
			t.Errorf("no licence for %s", module.Path)
		}
	}
	for file, words := range map[string]string{
		"go/LICENSE": "The Go Authors",
		"codeberg.org/go-fonts/liberation/LICENSE-SIL": "SIL Open Font License",
		"golang.org/x/image/font/gofont/ttfs/README":   "Bigelow & Holmes",
		"github.com/golang/freetype/licenses/ftl.txt":  "The FreeType Project LICENSE",
		"README.txt": "FreeType Team",
	} {
		if text := must(fs.ReadFile(archive, folder+file))(t); !bytes.Contains(text, []byte(words)) {
			t.Errorf("%s does not say %q", file, words)
		}
	}
}
