package judge0

import (
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/service/protocol"
	"github.com/buildgate/buildgate/internal/version"
)

const maxBatch = 20

// limit is a number that a submission can set, in seconds or KiB.
type limit struct{ least, usual, most float64 }

// limitsUnder has Judge0's defaults, and the gate's ceilings.
func limitsUnder(policy buildgate.Policy) map[string]limit {
	seconds := float64(policy.Ceilings.TimeoutMS) / 1000
	limits := map[string]limit{
		"cpu_time_limit":               {0, 5, seconds},
		"cpu_extra_time":               {0, 1, seconds},
		"wall_time_limit":              {1, 10, seconds},
		"memory_limit":                 {2048, 128_000, float64(policy.Ceilings.MemoryMB << 10)},
		"stack_limit":                  {0, 64_000, float64(policy.MaxStackMB << 10)},
		"max_file_size":                {0, 1024, float64(protocol.OutputLimit(policy) >> 10)},
		"max_processes_and_or_threads": {1, 60, float64(policy.Defaults.Pids)},
		"number_of_runs":               {1, 1, 1},
	}
	for name, l := range limits {
		limits[name] = limit{min(l.least, l.most), min(l.usual, l.most), l.most}
	}
	return limits
}

func configInfo(call protocol.Call) (protocol.Answer, error) {
	policy := call.Policy()
	info := map[string]any{
		"maintenance_mode": false, "use_docs_as_homepage": false, "submission_cache_duration": 0,
		"enable_wait_result": true, "enable_batched_submissions": true, "enable_submission_delete": true,
		"enable_command_line_arguments": true, "enable_additional_files": true, "redirect_stderr_to_stdout": false,
		"enable_compiler_options": true, "allowed_languages_for_compile_options": []string{"C", "C++"},
		"enable_network": false, "allow_enable_network": false,
		"enable_per_process_and_thread_time_limit": false, "allow_enable_per_process_and_thread_time_limit": true,
		"enable_per_process_and_thread_memory_limit": false, "allow_enable_per_process_and_thread_memory_limit": true,
		"enable_callbacks": len(policy.WebhookAllow) > 0, "callbacks_max_tries": call.Bounds().WebhookTries,
		"callbacks_timeout": call.Bounds().WebhookTimeout.Seconds(), "max_queue_size": call.Bounds().Unfinished,
		"max_submission_batch_size": maxBatch, "max_extract_size": policy.MaxTotalBytes >> 10,
	}
	for name, l := range limitsUnder(policy) {
		info[name], info["max_"+name] = l.usual, l.most
	}
	return ok(info)
}

func (e edition) about(protocol.Call) (protocol.Answer, error) {
	const home = "https://github.com/buildgate/buildgate"
	return ok(map[string]string{"version": e.version, "homepage": home, "source_code": home, "maintainer": "buildgate " + version.String()})
}
