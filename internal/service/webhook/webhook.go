// Package webhook sends ended builds to the URLs that their submissions named, signed as the Standard Webhooks
// specification says. It runs in the API, so workers need neither the secret nor a way out.
package webhook

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/service/dispatch"
	"github.com/buildgate/buildgate/internal/service/queue"
	"github.com/buildgate/buildgate/internal/service/store"
	"github.com/buildgate/buildgate/internal/version"
)

const (
	atOnce         = 16
	attemptTimeout = 15 * time.Second
	minSecretBytes = 24 // as the specification asks
)

// Sender delivers each webhook at least once, unless its receiver fails through all the queue's retries.
type Sender struct {
	dispatcher *dispatch.Dispatcher
	policy     buildgate.Policy
	signer     *standardwebhooks.Webhook
	client     *http.Client
}

// NewSender returns a sender to the targets that policy allows. It needs a secret if there are any.
func NewSender(dispatcher *dispatch.Dispatcher, policy buildgate.Policy, secret string) (*Sender, error) {
	s := &Sender{dispatcher: dispatcher, policy: policy, client: &http.Client{
		Timeout: attemptTimeout,
		// A redirect could lead off the allowlist.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	if len(policy.WebhookAllow) == 0 {
		return s, nil
	}
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(strings.TrimSpace(secret), "whsec_"))
	if err != nil || len(key) < minSecretBytes {
		return nil, fmt.Errorf("GATE_WEBHOOK_ALLOW needs GATE_WEBHOOK_SECRET: whsec_ and at least %d random bytes in base64, "+
			"as from `echo whsec_$(openssl rand -base64 32)`", minSecretBytes)
	}
	s.signer, err = standardwebhooks.NewWebhookRaw(key)
	return s, err
}

// Run sends webhooks until ctx ends. One that is cut short is tried again later.
func (s *Sender) Run(ctx context.Context) error {
	consumer, err := s.dispatcher.Queue.Consume(queue.Config{
		Urgent: [][]string{{store.WebhookQueue}}, Slots: atOnce, Log: s.dispatcher.Log,
		Handle: func(_ string, ref store.Ref) error { return s.deliver(ctx, ref) },
	})
	if err != nil {
		return err
	}
	consumer.SetOpen(true)
	<-ctx.Done()
	consumer.Close()
	return nil
}

func (s *Sender) deliver(ctx context.Context, ref store.Ref) error {
	log := s.dispatcher.About(ref)
	record, err := s.dispatcher.Store.Read(ctx, ref, store.WithJob)
	if errors.Is(err, store.ErrNotFound) {
		log.Warn("webhook dropped: the build has expired")
		return nil
	} else if err != nil {
		return err
	}
	if allowed := s.policy.CheckWebhook(record.Job.Webhook) == nil; !allowed {
		log.Warn("webhook dropped: its target is no longer on the allowlist")
		return nil
	}
	err = s.post(ctx, record)
	s.dispatcher.Metrics.Webhook(err == nil)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err // a webhook's URL often holds a secret
	}
	if err != nil {
		log.Warn("webhook failed", "error", err)
	}
	return err
}

func (s *Sender) post(ctx context.Context, record store.Record) error {
	body, err := json.Marshal(record.Build)
	if err != nil {
		return err
	}
	now := time.Now()
	signature, err := s.signer.Sign(record.Build.ID, now, body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, record.Job.Webhook, bytes.NewReader(body))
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
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("the receiver answered %d", response.StatusCode)
	}
	return nil
}
