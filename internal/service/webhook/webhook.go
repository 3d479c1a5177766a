// Package webhook sends ended builds to the URLs that their submissions named, signed as the Standard Webhooks
// specification says. It runs in the API, so workers need neither the secret nor a way out.
package webhook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/admission"
	"github.com/buildgate/buildgate/internal/service/auth"
	"github.com/buildgate/buildgate/internal/service/dispatch"
	"github.com/buildgate/buildgate/internal/service/protocol"
	"github.com/buildgate/buildgate/internal/service/protocol/judge0"
	"github.com/buildgate/buildgate/internal/service/queue"
	"github.com/buildgate/buildgate/internal/service/store"
	"github.com/buildgate/buildgate/internal/version"
)

// AttemptTimeout bounds one try at a delivery.
const AttemptTimeout = 15 * time.Second

const atOnce = 16

// Sender delivers each webhook at least once, unless its receiver answers 410, or fails through all the queue's retries.
type Sender struct {
	dispatcher *dispatch.Dispatcher
	policy     buildgate.Policy
	key        []byte
	// Keyring, if it is set before Run, gives tenants secrets of their own.
	Keyring *auth.Keyring
	client  *http.Client
}

// NewSender returns a sender to the targets that policy allows. It needs a secret if there are any.
func NewSender(dispatcher *dispatch.Dispatcher, policy buildgate.Policy, secret string) (*Sender, error) {
	s := &Sender{dispatcher: dispatcher, policy: policy, client: &http.Client{
		Timeout: AttemptTimeout,
		// A redirect could lead off the allowlist.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	if len(policy.WebhookAllow) == 0 {
		return s, nil
	}
	var err error
	if s.key, err = auth.WebhookKey(secret); err != nil {
		return nil, fmt.Errorf("GATE_WEBHOOK_ALLOW needs GATE_WEBHOOK_SECRET: %w", err)
	}
	return s, nil
}

func (s *Sender) keyOf(tenant string) []byte {
	if s.Keyring != nil {
		if own := s.Keyring.Tenant(tenant).WebhookKey; own != nil {
			return own
		}
	}
	return s.key
}

// Run sends webhooks until ctx ends. One that is cut short is tried again later.
func (s *Sender) Run(ctx context.Context) error {
	consumer, err := s.dispatcher.Queue.Consume(queue.Config{
		Queues: []string{store.WebhookQueue}, AtOnce: atOnce, Log: s.dispatcher.Log,
		Handle: func(ref store.Ref) error { return s.deliver(ctx, ref) },
	})
	if err != nil {
		return err
	}
	<-ctx.Done()
	consumer.Close()
	return nil
}

func (s *Sender) deliver(ctx context.Context, ref store.Ref) error {
	log := s.dispatcher.About(ref)
	record, err := s.dispatcher.Store.Read(ctx, ref, store.WithJob)
	if errors.Is(err, store.ErrNotFound) {
		log.Warn("webhook dropped: the build has expired, or was deleted")
		return nil
	} else if err != nil {
		return err
	}
	if allowed := admission.CheckWebhook(s.policy, record.Job.Webhook) == nil; !allowed {
		log.Warn("webhook dropped: its target is no longer on the allowlist")
		return nil
	}
	err = s.post(ctx, record)
	s.dispatcher.Metrics.Webhook(err == nil)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err // a webhook's URL often holds a secret
	}
	if errors.Is(err, errGone) {
		log.Warn("webhook dropped: the receiver answered 410")
		return nil
	} else if err != nil {
		log.Warn("webhook failed", "error", err)
	}
	return err
}

// message returns the build as its submitter expects it.
func message(record store.Record) (method string, body []byte, err error) {
	if foreign := record.Job.Foreign; foreign != nil && foreign.Protocol == judge0.Name {
		body, err = judge0.Callback(protocol.Record{Build: record.Build, Job: record.Job})
		return http.MethodPut, body, err
	}
	body, err = json.Marshal(record.Build)
	return http.MethodPost, body, err
}

func (s *Sender) post(ctx context.Context, record store.Record) error {
	method, body, err := message(record)
	if err != nil {
		return err
	}
	signer, err := standardwebhooks.NewWebhookRaw(s.keyOf(record.Ref.Tenant))
	if err != nil {
		return err
	}
	now := time.Now()
	signature, err := signer.Sign(record.Build.ID, now, body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, method, record.Job.Webhook, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "buildgate/"+version.String())
	request.Header.Set(standardwebhooks.HeaderWebhookID, record.Build.ID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	response, err := s.client.Do(request)
	if err != nil {
		return err
	}
	_ = response.Body.Close()
	switch status := response.StatusCode; {
	case status/100 == 2:
		return nil
	case status == http.StatusGone:
		return errGone
	default:
		return &queue.Later{After: retryAfter(response.Header.Get("Retry-After")), Err: fmt.Errorf("the receiver answered %d", status)}
	}
}

var errGone = errors.New("the receiver wants no more")

// retryAfter reads a number of seconds or a date. Anything else asks for no delay.
func retryAfter(value string) time.Duration {
	if at, err := http.ParseTime(value); err == nil {
		return time.Until(at)
	}
	seconds, _ := strconv.ParseUint(value, 10, 32) // a number that is too large gives the largest
	return time.Duration(seconds) * time.Second
}
