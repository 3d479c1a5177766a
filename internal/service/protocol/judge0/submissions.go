package judge0

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/service/protocol"
)

// queueWait is how long wait=true waits besides the program's own time. Then the answer is the submission as it stands.
const queueWait = 5 * time.Minute

// start returns a build, or what is wrong with the submission, or an error that would meet any other too.
func (e edition) start(call protocol.Call, fields *protocol.Fields, encoded, wait bool) (api.Build, complaints, error) {
	submission, foreign, err := e.translate(call, fields, encoded)
	if err != nil {
		return api.Build{}, nil, err
	}
	if len(fields.Refusals) > 0 {
		wrong := complaints{}
		for _, refusal := range fields.Refusals {
			wrong[refusal.Target] = append(wrong[refusal.Target], refusal.Detail)
		}
		return api.Build{}, wrong, nil
	}
	fields.Values = nil // a long wait must not hold them
	var patience time.Duration
	if wait {
		patience = queueWait + time.Duration(submission.Tests.TimeoutMS)*time.Millisecond
	}
	build, err := call.Submit(submission, foreign, patience)
	if refusal, refused := errors.AsType[*api.Refusal](err); refused {
		if wrong, aboutField := complaintOf(refusal); aboutField {
			return api.Build{}, wrong, nil
		}
	}
	return build, nil, err
}

func (e edition) create(call protocol.Call) (protocol.Answer, error) {
	fields, err := readFields(call)
	if err != nil {
		return protocol.Answer{}, err
	}
	v, err := readView(fields)
	if err != nil {
		return protocol.Answer{}, err
	}
	wait := fields.Truth("wait")
	build, wrong, err := e.start(call, fields, v.encoded, wait)
	if wrong != nil || err != nil {
		return protocol.Answer{Status: http.StatusUnprocessableEntity, Body: wrong}, err
	}
	shown := map[string]any{"token": tokenOf(build.ID)}
	if wait {
		// The submission has been taken, so a caller who cannot be shown it now still gets its token.
		if whole, ended, err := v.read(call, tokenOf(build.ID)); whole != nil {
			shown = whole
			call.Release(ended...)
		} else if refusal, refused := errors.AsType[*api.Refusal](err); refused {
			shown["error"] = refusal.Detail
		}
	}
	return protocol.Answer{Status: http.StatusCreated, Body: shown}, nil
}

func show(call protocol.Call) (protocol.Answer, error) {
	v, err := readView(queryFields(call))
	if err != nil {
		return protocol.Answer{}, err
	}
	shown, ended, err := v.read(call, call.Param("id"))
	if shown == nil {
		return protocol.Answer{}, cmp.Or(err, notFound())
	}
	call.Release(ended...)
	return ok(shown)
}

// erase answers in base64 whatever was asked, as Judge0 does, since the caller cannot ask again.
func erase(call protocol.Call) (protocol.Answer, error) {
	v, err := readView(queryFields(call))
	if err != nil {
		return protocol.Answer{}, err
	}
	v.encoded = true
	shown, ended, err := v.read(call, call.Param("id"))
	if shown == nil {
		return protocol.Answer{}, cmp.Or(err, notFound())
	}
	if len(ended) == 0 {
		return protocol.Answer{}, badRequest("submission cannot be deleted because it is in the queue or being processed")
	}
	return protocol.Answer{Status: http.StatusOK, Body: shown}, call.Delete(ended[0])
}

func checkBatchSize(size int) error {
	if size < 1 || size > maxBatch {
		return badRequest("a batch must have from 1 to %d submissions", maxBatch)
	}
	return nil
}

func (e edition) createBatch(call protocol.Call) (protocol.Answer, error) {
	fields, err := readFields(call)
	if err != nil {
		return protocol.Answer{}, err
	}
	var list []map[string]jsontext.Value
	fields.Read("submissions", "a list of objects", &list)
	encoded := fields.Truth("base64_encoded")
	if err := cmp.Or(firstWrong(fields), checkBatchSize(len(list))); err != nil {
		return protocol.Answer{}, err
	}
	var started []string
	status, answers := http.StatusUnprocessableEntity, make([]any, len(list))
	for i, values := range list {
		build, wrong, err := e.start(call, &protocol.Fields{Values: values}, encoded, false)
		if err != nil {
			for _, id := range started { // their tokens will reach nobody
				call.Cancel(id)
			}
			return protocol.Answer{}, err
		}
		answers[i] = wrong
		if wrong == nil {
			started, status, answers[i] = append(started, build.ID), http.StatusCreated, map[string]string{"token": tokenOf(build.ID)}
		}
	}
	return protocol.Answer{Status: status, Body: answers}, nil
}

func showBatch(call protocol.Call) (protocol.Answer, error) {
	listed := cmp.Or(call.Header().Get("Tokens"), call.Query().Get("tokens"))
	tokens := strings.FieldsFunc(listed, func(r rune) bool { return r == ',' })
	v, err := readView(queryFields(call))
	if err := cmp.Or(err, checkBatchSize(len(tokens))); err != nil {
		return protocol.Answer{}, err
	}
	list, size := make([]json.RawMessage, len(tokens)), 0
	var read []string
	for i, token := range tokens {
		shown, ended, err := v.read(call, token)
		read = append(read, ended...)
		if err == nil {
			list[i], err = json.Marshal(shown)
		}
		size += len(list[i])
		if err := cmp.Or(err, call.Hold(copies*size)); err != nil {
			return protocol.Answer{}, err
		}
	}
	call.Release(read...)
	return ok(map[string]any{"submissions": list})
}

// firstWrong is for the parameters of a request, as opposed to the fields of a submission.
func firstWrong(fields *protocol.Fields) error {
	if len(fields.Refusals) == 0 {
		return nil
	}
	return badRequest("%s %s", fields.Refusals[0].Target, fields.Refusals[0].Detail)
}
