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

func (c *Client) DeleteBatch(ctx context.Context, id string) error { panic(0) }

func (c *Client) ListBatches(ctx context.Context, limit int, cursor string) (api.BatchList, error) {
	panic(0)
}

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

func (c *Client) Delete(ctx context.Context, id string) error { panic(0) }

type Filter struct {
	Status api.Status
	Labels map[string]string
	Batch  string
	Base   string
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

func (c *Client) FeedbackByAuthor(ctx context.Context, id string, maxChars int) (api.Feedback, error) {
	panic(0)
}

func (c *Client) SARIF(ctx context.Context, id string) ([]byte, error) { panic(0) }

func (c *Client) JUnit(ctx context.Context, id string) ([]byte, error) { panic(0) }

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

func (c *Client) GradeBatch(ctx context.Context, id, groupBy string, k ...int) (api.Batch, error) {
	panic(0)
}

func (c *Client) BatchResultsWithStatus(ctx context.Context, id string, status api.Status, emit func(api.BatchResult) error) error {
	panic(0)
}

type HTTPError struct {
	Status int
	Body   string
}

func (e *HTTPError) Error() string { panic(0) }

func WithIdempotencyKey(ctx context.Context, key string) context.Context { panic(0) }

func (c *Client) Grant(ctx context.Context) (api.Grant, error) { panic(0) }

func (c *Client) Usage(ctx context.Context) (api.Usage, error) { panic(0) }

func (c *Client) Healthy(ctx context.Context) error { panic(0) }

func (c *Client) Ready(ctx context.Context) error { panic(0) }
