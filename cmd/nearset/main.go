// Command nearset finds look-alike and duplicate images in S3 buckets and folders.
package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"syscall"

	"github.com/adrg/xdg"
	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"
)

const description = `Finds look-alike and duplicate images in S3 buckets and folders.

Examples:

	nearset demo
	nearset serve ~/Pictures
	nearset index s3://photos/2024 --name trips
	nearset query trips beach.jpg`

type commands struct {
	settings

	Demo        demoCommand        `cmd:"" group:"Run" help:"Draw sample pictures, index them and serve the web UI."`
	Serve       serveCommand       `cmd:"" group:"Run" help:"Serve the web UI, the API and asynqmon."`
	Worker      workerCommand      `cmd:"" group:"Run" help:"Work on the tasks in Redis."`
	Index       indexCommand       `cmd:"" group:"Find" help:"Create a collection, or bring one up to date."`
	Query       queryCommand       `cmd:"" group:"Find" help:"Find the images most like one."`
	Check       checkCommand       `cmd:"" group:"Find" help:"Say whether a collection has a picture already, in any version."`
	Duplicates  duplicatesCommand  `cmd:"" group:"Find" help:"Find the images that are copies of one picture."`
	Decide      decideCommand      `cmd:"" group:"Find" help:"Record that images are different, or are all to be kept."`
	Tidy        tidyCommand        `cmd:"" group:"Find" help:"Move removable copies aside, or put them back."`
	Matrix      matrixCommand      `cmd:"" group:"Find" help:"Score every pair of images, or list each one's best matches."`
	Audit       auditCommand       `cmd:"" group:"Inspect" help:"Find bad pictures, outliers, wrong labels and clusters."`
	Export      exportCommand      `cmd:"" group:"Inspect" help:"Save keys, attributes and vectors as Parquet, CSV or .npy."`
	Eval        evalCommand        `cmd:"" group:"Inspect" help:"Measure methods on images whose classes are known."`
	Compare     compareCommand     `cmd:"" group:"Inspect" help:"Score two images against each other."`
	Describe    describeCommand    `cmd:"" group:"Inspect" help:"Print an image's signature."`
	Skipped     skippedCommand     `cmd:"" group:"Inspect" help:"List a collection's objects that are not usable images."`
	Methods     methodsCommand     `cmd:"" group:"Inspect" help:"List the methods and their parameters."`
	Attributes  attributesCommand  `cmd:"" group:"Manage" help:"Attach your own fields to images, to filter by."`
	Import      importCommand      `cmd:"" group:"Manage" help:"Give images your own vectors, to search by."`
	Collections collectionsCommand `cmd:"" group:"Manage" help:"List, show and delete collections."`
	Forget      forgetCommand      `cmd:"" group:"Manage" help:"Erase images from the store, and never index their content again."`
	Jobs        jobsCommand        `cmd:"" group:"Manage" help:"List, show, cancel, retry and delete jobs."`

	Completion kongplete.InstallCompletions `cmd:"" group:"Manage" help:"Print the line that sets up completion in bash, zsh or fish."`
	Version    kong.VersionFlag             `help:"Print the version."`
}

// version is set by the linker in a release.
var version string

func currentVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

func newParser(cli *commands) *kong.Kong {
	return kong.Must(cli, kong.Name("nearset"), kong.Description(description),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true, FlagsLast: true}),
		kong.Vars{"version": "nearset " + currentVersion(), "store": filepath.Join(xdg.DataHome, "nearset")})
}

func main() {
	if pacesCollector {
		debug.SetGCPercent(-1) // until newApp: parsing alone would set off a collection
	}
	var cli commands
	parser := newParser(&cli)
	kongplete.Complete(parser)
	args := os.Args[1:]
	if len(args) == 0 {
		args = []string{"--help"}
	}
	command, err := parser.Parse(args)
	if err == nil {
		err = cmp.Or(checkRepeats(command), cli.AWS.export())
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "nearset: %s; see nearset --help\n", printable(err.Error()))
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	a := newApp(ctx, cli.settings)
	err = command.Run(a)
	a.close()
	if err != nil {
		fmt.Fprintln(os.Stderr, "nearset:", printable(err.Error()))
		os.Exit(1)
	}
}
