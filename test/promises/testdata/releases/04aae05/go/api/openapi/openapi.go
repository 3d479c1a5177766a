package openapi

const (
	JSON    = "application/json"
	Lines   = "application/x-ndjson"
	Problem = "application/problem+json"
	SARIF   = "application/sarif+json"
	JUnit   = "application/xml"
	Events  = "text/event-stream"
	Text    = "text/plain"
)

type Operation struct {
	Method, Path, ID, Summary string

	Scope      string
	Parameters []Parameter
	Body       *Content
	Responses  map[int]Content
}

type Parameter struct {
	Name, Description string
	Header            bool

	Type any
}

type Content struct {
	MediaType, Description string

	Type any

	asJSON any
}

func (c Content) OrJSON(value any) Content { panic(0) }

func Document(version string, operations []Operation) ([]byte, error) { panic(0) }
