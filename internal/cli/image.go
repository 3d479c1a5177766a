package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/buildgate/buildgate/internal/executor/images"
	"github.com/buildgate/buildgate/internal/executor/setup"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

func imageCommand(console *console) *cobra.Command {
	return group("image", "Make the sandboxes' images", buildImagesCommand(console), listImagesCommand(console))
}

func buildImagesCommand(console *console) *cobra.Command {
	s, names := setup.DefaultSettings(), registry.Toolchains().Names()
	cmd := &cobra.Command{
		Use:   "build [TOOLCHAIN...]",
		Short: "Build the sandboxes' images",
		Long: `Build the toolchains' images from the sources inside this binary.

The toolchains are ` + strings.Join(names, ", ") + `, and "all" names them all. With none named, it builds ` + names[0] + `'s.
The engine pulls the official base images if it lacks them. For Python, Node and Java, one step then adds pinned
packages to that base, unless you name a base that has them. No other step uses the network.
Run it again after each upgrade of gate, and then restart the workers.`,
		Example: `  gate image build
  gate image build go
  gate image build --base-image my/sdk:10.0.401 --image my/sandbox:1`,
		ValidArgs: append(names, "all"),
		RunE: func(cmd *cobra.Command, args []string) error {
			languages, err := languagesNamed(args)
			if err != nil {
				return err
			}
			for _, language := range languages {
				id, err := images.Build(cmd.Context(), s, language, console)
				if err != nil {
					return err
				}
				if err := console.print([]byte(s.Image(language) + " " + id + "\n")); err != nil {
					return err
				}
			}
			return nil
		},
	}
	s.BindImages(cmd.Flags())
	s.BindBases(cmd.Flags())
	return cmd
}

func listImagesCommand(console *console) *cobra.Command {
	s := setup.DefaultSettings()
	cmd := &cobra.Command{
		Use:     "list [TOOLCHAIN...]",
		Short:   "Print the toolchains and images that 'gate image build' would make",
		Example: "  gate image list all",
		RunE: func(_ *cobra.Command, args []string) error {
			languages, err := languagesNamed(args)
			if err != nil {
				return err
			}
			var lines []byte
			for _, language := range languages {
				lines = fmt.Appendf(lines, "%s %s\n", language.Name(), s.Image(language))
			}
			return console.print(lines)
		},
	}
	s.BindImages(cmd.Flags())
	return cmd
}

func languagesNamed(names []string) ([]toolchain.Language, error) {
	if len(names) == 0 {
		return registry.Languages[:1], nil
	}
	if slices.Contains(names, "all") {
		return registry.Languages, nil
	}
	var languages []toolchain.Language
	for _, name := range names {
		language, known := registry.Find(strings.ToLower(name))
		if !known {
			return nil, usagef("there is no toolchain %q; there are %s", name, strings.Join(registry.Toolchains().Names(), ", "))
		}
		languages = append(languages, language)
	}
	return languages, nil
}
