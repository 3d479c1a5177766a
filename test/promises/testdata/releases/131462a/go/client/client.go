package client

import "context"
import "errors"
import "github.com/buildgate/buildgate/api"
import "io"
import "net/http"
import "net/url"
import "time"

func (c *Client) RunBatch(ctx context.Context, lines *io.SectionReader, progress func(done int), emit func(api.BatchResult) error) error {
	panic(0)
}

func (c *Client) SubmitBatch(ctx context.Context, lines *io.SectionReader) (api.Batch, error) {
	panic(0)
}

func (c *Client) GetBatch(ctx context.Context, id string) (api.Batch, error) { panic(0) }

func (c *Client) CancelBatch(ctx context.Context, id string) (api.Batch, error) { panic(0) }

func (c *Client) BatchResults(ctx context.Context, id string, emit func(api.BatchResult) error) error {
	panic(0)
}

func (c *Client) Build(ctx context.Context, submission api.Submission) (api.Build, error) { panic(0) }

func (c *Client) BuildJSON(ctx context.Context, body []byte) (api.Build, error) { panic(0) }

var ErrLeftRunning = errors.New("it could not be cancelled, and may still be running")

func (c *Client) Submit(ctx context.Context, submission api.Submission) (api.Build, error) { panic(0) }

func (c *Client) Get(ctx context.Context, id string) (api.Build, error) { panic(0) }

func (c *Client) Wait(ctx context.Context, id string) (api.Build, error) { panic(0) }

func (c *Client) Cancel(ctx context.Context, id string) (api.Build, error) { panic(0) }

type Filter struct {
	Status api.Status
	Labels map[string]string
	Batch  string
	Limit  int
	Cursor string
}

func (c *Client) List(ctx context.Context, filter Filter) (api.BuildList, error) { panic(0) }

type FeedbackOptions struct {
	Author   string
	MaxChars int
}

func (c *Client) Feedback(ctx context.Context, id string, options FeedbackOptions) (string, error) {
	panic(0)
}

func (c *Client) SARIF(ctx context.Context, id string) ([]byte, error) { panic(0) }

func (c *Client) Files(ctx context.Context, id string) ([]api.File, error) { panic(0) }

func (c *Client) Toolchains(ctx context.Context) (api.Toolchains, error) { panic(0) }

type Client struct {
	base     *url.URL
	token    string
	http     *http.Client
	patience time.Duration
}

type Option func(*Client)

func WithHTTPClient(h *http.Client) Option { panic(0) }

func WithRetryFor(d time.Duration) Option { panic(0) }

func New(baseURL, token string, options ...Option) (*Client, error) { panic(0) }

type HTTPError struct {
	Status int
	Body   string
}

func (e *HTTPError) Error() string { panic(0) }

func WithIdempotencyKey(ctx context.Context, key string) context.Context { panic(0) }
