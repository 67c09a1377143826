package viz

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"regexp"
	"strings"
	"sync"

	"github.com/vscheck/vscheck/scheduler"
)

//go:embed page/page.html page/page.css page/*.js
var pageFiles embed.FS

// HTML writes a result as one page that needs no other file and no network.
// The page has more to show if the search was run with [scheduler.Options.Review].
//
// Sources has the contents of the files that [SourcePaths] names, as far as the
// caller could read them. Only the lines around the steps go into the page.
func HTML(w io.Writer, name string, r scheduler.Result, sources map[string][]byte) error {
	kit, err := loadPageKit()
	if err != nil {
		return err
	}
	// The page's policy lets no other script run, so even a slip in ours could not make code of a payload.
	digest := sha256.Sum256([]byte(kit.script))
	return kit.page.Execute(w, map[string]any{
		"Data":   newPageData(name, r, sources),
		"Style":  template.CSS(kit.style),
		"Script": template.JS(kit.script),
		"Digest": base64.StdEncoding.EncodeToString(digest[:]),
	})
}

// LinkedHTML is [HTML] for one of many pages. It leaves out the script and the style, which are
// most of a page, and links to the [HTMLAssets] in a folder: a relative URL that ends in a slash.
func LinkedHTML(w io.Writer, name string, r scheduler.Result, sources map[string][]byte, folder string) error {
	kit, err := loadPageKit()
	if err != nil {
		return err
	}
	return kit.page.Execute(w, map[string]any{"Data": newPageData(name, r, sources), "Assets": folder + kit.name})
}

// HTMLAssets returns the files that [LinkedHTML] links to, by their names. Other contents have other names.
func HTMLAssets() (map[string][]byte, error) {
	kit, err := loadPageKit()
	if err != nil {
		return nil, err
	}
	// A browser loads no module from a file, so this is a plain script.
	script := "(() => {\n\"use strict\";\n" + strings.ReplaceAll(kit.script, "\nexport ", "\n") + "})();\n"
	return map[string][]byte{kit.name + ".css": []byte(kit.style), kit.name + ".js": []byte(script)}, nil
}

// A pageKit is what all pages have in common.
type pageKit struct {
	page                *template.Template
	style, script, name string
}

var loadPageKit = sync.OnceValues(func() (*pageKit, error) {
	page, errPage := template.ParseFS(pageFiles, "page/page.html")
	style, errStyle := pageFiles.ReadFile("page/page.css")
	script, errScript := pageScript()
	name := fmt.Sprintf("page-%.4x", sha256.Sum256([]byte(string(style)+script)))
	return &pageKit{page, string(style), script, name}, errors.Join(errPage, errStyle, errScript)
})

// pageScript joins the script's modules into one. They share a scope then, so
// their imports go, and the entry point is called when all are defined.
func pageScript() (string, error) {
	files, err := fs.Glob(pageFiles, "page/*.js")
	if err != nil {
		return "", err
	}
	imports := regexp.MustCompile(`(?m)^import [^;]*;\n`)
	var script strings.Builder
	for _, file := range files {
		text, err := pageFiles.ReadFile(file)
		if err != nil {
			return "", err
		}
		// A browser drops the carriage returns of a Windows checkout before it checks the digest.
		script.WriteString(imports.ReplaceAllString(strings.ReplaceAll(string(text), "\r", ""), ""))
	}
	return script.String() + "main();\n", nil
}
