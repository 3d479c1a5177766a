package dotnet

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

const (
	msbuildNamespace = "http://schemas.microsoft.com/developer/msbuild/2003"
	maxXMLDepth      = 8
	maxXMLBytes      = 256 << 10 // a tree takes far more memory than its text
)

// element is a node of a small XML document.
type element struct {
	name       string
	attributes []attribute
	children   []*element
	text       []byte
	commented  bool
}

type attribute struct{ name, value string }

// parseXML reads the plain subset of XML on which Go's parser and MSBuild's agree. Its error completes a sentence that
// starts with the file's path.
func parseXML(content []byte) (*element, error) {
	if len(content) > maxXMLBytes {
		return nil, fmt.Errorf("is larger than %d bytes", maxXMLBytes)
	}
	decoder := xml.NewDecoder(strings.NewReader(text.String(content)))
	decoder.CharsetReader = func(charset string, input io.Reader) (io.Reader, error) {
		if strings.EqualFold(charset, "utf-16") && bytes.IndexByte(content, 0) >= 0 {
			return input, nil // it really is UTF-16, and is decoded already
		}
		return nil, errors.New("only UTF-8 and UTF-16 are read")
	}
	document := &element{}
	for open := []*element{document}; ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && len(document.children) == 1 {
			return document.children[0], document.onlyChildren()
		} else if err != nil {
			return nil, fmt.Errorf("is not well-formed XML (%s)", diagnostics.Clip(err.Error(), 200))
		}
		top := open[len(open)-1]
		switch t := token.(type) {
		case xml.StartElement:
			if len(open) > maxXMLDepth {
				return nil, errors.New("is nested too deeply")
			}
			child := newElement(t)
			top.children, open = append(top.children, child), append(open, child)
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			top.text = append(top.text, t...)
		case xml.Comment:
			top.commented = true
		case xml.ProcInst:
			if t.Target != "xml" || top != document {
				return nil, errors.New("has a processing instruction")
			}
		default:
			return nil, errors.New("has a document type")
		}
	}
}

// newElement keeps a foreign namespace in the name, so that it matches nothing on an allowlist.
func newElement(t xml.StartElement) *element {
	qualified := func(n xml.Name) string {
		if n.Space == "" || n.Space == msbuildNamespace {
			return n.Local
		}
		return n.Space + ":" + n.Local
	}
	e := &element{name: qualified(t.Name)}
	for _, a := range t.Attr {
		if a.Name != (xml.Name{Local: "xmlns"}) || a.Value != msbuildNamespace {
			e.attributes = append(e.attributes, attribute{qualified(a.Name), a.Value})
		}
	}
	return e
}

// take removes an attribute and returns its value.
func (e *element) take(name string) string {
	i := slices.IndexFunc(e.attributes, func(a attribute) bool { return a.name == name })
	if i < 0 {
		return ""
	}
	value := e.attributes[i].value
	e.attributes = slices.Delete(e.attributes, i, i+1)
	return value
}

func (e *element) offList() error { return fmt.Errorf("has a <%.80s>", e.name) }

func (e *element) noAttributes() error {
	if len(e.attributes) > 0 {
		return fmt.Errorf("has %.80s on <%.80s>", e.attributes[0].name, e.name)
	}
	return nil
}

func (e *element) onlyChildren() error {
	if strings.TrimSpace(string(e.text)) != "" {
		return errors.New("has stray text")
	}
	return e.noAttributes()
}

// onlyText returns the element's text. MSBuild can take a comment inside it for part of the value.
func (e *element) onlyText() (string, error) {
	if len(e.children) > 0 || e.commented {
		return "", fmt.Errorf("has markup inside <%.80s>", e.name)
	}
	return string(e.text), e.noAttributes()
}

func escapeXML(plain string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(plain)) // a Builder does not fail
	return escaped.String()
}
