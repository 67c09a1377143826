package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/vscheck/vscheck/internal/hostpath"
	"github.com/vscheck/vscheck/internal/terminal"
	"github.com/vscheck/vscheck/internal/tracefile"
	"github.com/vscheck/vscheck/viz"
)

var (
	showFormats = []string{"text", "dot", "svg", "png", "html"}
	showViews   = []string{"sequence", "waits", "tree"}
	// showExtensions gives the format that a file's name implies.
	showExtensions = map[string]string{".txt": "text", ".dot": "dot", ".gv": "dot", ".svg": "svg", ".png": "png", ".html": "html", ".htm": "html"}
)

type showFlags struct {
	format, view, output string
	timeLimit            time.Duration
}

func newShowCommand() *cobra.Command {
	var f showFlags
	cmd := &cobra.Command{
		Use:   "show TRACE",
		Short: "Show a saved trace as text, a picture or a page",
		Example: `  vscheck show trace.json
  vscheck show trace.json -o chart.svg
  vscheck show trace.json --view waits -o cycle.png
  vscheck show trace.json -o review.html`,
		Args: cobra.ExactArgs(1),
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.format, "format", "", "the `FORMAT`: "+strings.Join(showFormats, ", ")+" (default: by the extension of -o, or else text)")
	flags.StringVar(&f.view, "view", "", "the `VIEW` that dot, svg and png draw: "+strings.Join(showViews, ", ")+" (default: sequence)")
	flags.StringVarP(&f.output, "output", "o", "", "write to `FILE`, not to standard output")
	flags.DurationVar(&f.timeLimit, "time-limit", 5*time.Second, "search for this `DURATION` to draw the tree")
	return cmd
}

// settle works out the format, and reports flags that make no sense.
func (f *showFlags) settle(cmd *cobra.Command, trace string) error {
	if f.output == "-" {
		f.output = ""
	}
	if f.format == "" && f.output == "" {
		f.format = "text"
	}
	f.format = cmp.Or(f.format, showExtensions[strings.ToLower(filepath.Ext(f.output))])
	switch {
	case f.format == "":
		return fmt.Errorf("the name %s implies no format: give --format, as one of %s", f.output, strings.Join(showFormats, ", "))
	case !slices.Contains(showFormats, f.format):
		return fmt.Errorf("unknown format %q: choose from %s", f.format, strings.Join(showFormats, ", "))
	case f.view != "" && !slices.Contains(showViews, f.view):
		return fmt.Errorf("unknown view %q: choose from %s", f.view, strings.Join(showViews, ", "))
	case f.format == "text" && f.view != "" && f.view != "sequence":
		return fmt.Errorf("--view %s is a graph: give --format dot, svg or png", f.view)
	case f.timeLimit <= 0:
		return fmt.Errorf("--time-limit is %v: it must be positive", f.timeLimit)
	case f.format == "png" && f.output == "" && terminal.Is(cmd.OutOrStdout()):
		return errors.New("a PNG is not for a terminal: give -o FILE")
	case sameFile(f.output, trace):
		return fmt.Errorf("-o %s would overwrite the trace", f.output)
	}
	return nil
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

func (f *showFlags) run(cmd *cobra.Command, args []string) error {
	if err := f.settle(cmd, args[0]); err != nil {
		return err
	}
	file, err := tracefile.Load(args[0])
	if err != nil {
		return err
	}
	if file.Finding.TraceFile, err = hostpath.Abs(args[0]); err != nil {
		return err
	}
	// The output is opened last, so that a failure leaves an earlier file as it was.
	var shown bytes.Buffer
	switch f.format {
	case "text":
		viz.Finding(&shown, file.Finding, f.textOptions(cmd, file))
	case "html":
		err = f.page(cmd, &shown, file)
	default:
		err = f.draw(cmd, &shown, file)
	}
	switch {
	case err != nil:
		return err
	case f.output == "":
		_, err = shown.WriteTo(cmd.OutOrStdout())
		return err
	}
	return os.WriteFile(f.output, shown.Bytes(), 0o666)
}

func (f *showFlags) textOptions(cmd *cobra.Command, file *tracefile.File) viz.TextOptions {
	options := textOptions(cmd)
	if options.Whole = true; f.output != "" {
		options.Color, options.Width = false, terminal.Options(nil).Width
	}
	if file.Finding.Kind == "" {
		options.Replay = nil
	}
	// In a file that has changed since the trace was saved, the number may be another line's.
	options.Source = func(at string) string {
		path, _ := terminal.SplitPlace(at)
		source, errSource := os.Stat(path)
		trace, errTrace := os.Stat(file.Finding.TraceFile)
		if errSource != nil || errTrace != nil || source.ModTime().After(trace.ModTime()) {
			return ""
		}
		return terminal.SourceLine(at)
	}
	return options
}

func (f *showFlags) draw(cmd *cobra.Command, shown *bytes.Buffer, file *tracefile.File) error {
	render, err := graphRenderer(cmd, f.format)
	if err != nil {
		return err
	}
	switch f.view {
	case "waits":
		if len(file.Finding.Waits) == 0 {
			return fmt.Errorf("--view waits draws a deadlock, and this trace ends in %s", cmp.Or(string(file.Finding.Kind), "no finding"))
		}
		return render(shown, viz.Waits(file.Finding))
	case "tree":
		result, err := searchAgain(cmd, file, f.timeLimit)
		if err != nil {
			return fmt.Errorf("--view tree must run %s again, and cannot: %w", viz.Printable(file.Target.Name), err)
		}
		return render(shown, viz.Tree(file.Target.Name, result))
	}
	return render(shown, viz.Sequence(file.Finding))
}

func (f *showFlags) page(cmd *cobra.Command, shown *bytes.Buffer, file *tracefile.File) error {
	result, lack := reviewSaved(cmd, file, f.timeLimit)
	if err := context.Cause(cmd.Context()); err != nil {
		return err
	}
	if lack != nil {
		cmd.PrintErrln("vscheck:", lack)
		result.Notes = append(result.Notes, lack.Error())
	}
	return writePage(shown, file.Target.Name, result)
}
