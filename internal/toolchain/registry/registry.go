// Package registry lists the languages. It is the only package outside their folders that imports one.
package registry

import (
	"slices"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/admission"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet/lanes"
	"github.com/buildgate/buildgate/internal/toolchain/gcc"
	"github.com/buildgate/buildgate/internal/toolchain/golang"
	"github.com/buildgate/buildgate/internal/toolchain/java"
	"github.com/buildgate/buildgate/internal/toolchain/node"
	"github.com/buildgate/buildgate/internal/toolchain/python"
	"github.com/buildgate/buildgate/internal/toolchain/rust"
)

// Languages has the default one first.
var Languages = []toolchain.Language{
	{Toolchain: dotnet.Toolchain{}, Tooling: lanes.Tooling},
	golang.Language,
	python.Language,
	node.TypeScript,
	node.JavaScript,
	java.Language,
	rust.Language,
	gcc.CPP,
	gcc.C,
}

// Find returns the language of that name, and reports whether there is one. An empty name is the default one's.
func Find(name string) (toolchain.Language, bool) {
	if name == "" {
		return Languages[0], true
	}
	i := slices.Index(Toolchains().Names(), name)
	if i < 0 {
		return toolchain.Language{}, false
	}
	return Languages[i], true
}

// Toolchains returns the languages' pure parts.
func Toolchains() buildgate.Toolchains {
	all := make(buildgate.Toolchains, len(Languages))
	for i, language := range Languages {
		all[i] = language.Toolchain
	}
	return all
}

// Admission admits submissions in every language, under a policy.
func Admission(policy buildgate.Policy) admission.Admission {
	return admission.Admission{Policy: policy, Toolchains: Toolchains()}
}
