package core

import "testing"

func TestTraceNamesTheProvidersOwnLine(t *testing.T) {
	const (
		start   = "panic: value is null\n\ngoroutine 7 [running]:\nruntime.gopanic(...)\n\truntime/panic.go:7 +0x1\n"
		library = "example.com/values.AsString(...)\n\texample.com/values@v1.5.0/text.go:11\n"
	)
	for stack, want := range map[string]string{
		library + "main.create(0x1)\n\t/src/create.go:22 +0x2\n":                                                 "\nin main.create\nat /src/create.go:22",
		library + "x.com/terraform-provider-x/api.Create(0x1)\n\tx.com/terraform-provider-x@v1.0.0/api/a.go:3\n": "\nin x.com/terraform-provider-x/api.Create\nat x.com/terraform-provider-x@v1.0.0/api/a.go:3",
		library: "\nin example.com/values.AsString\nat example.com/values@v1.5.0/text.go:11",
		"":      "",
	} {
		if got := Trace(start + stack); got != "panic: value is null"+want {
			t.Errorf("got %q, want it to end with %q", got, want)
		}
	}
}

func TestCrashIsReadFromOpenTofusLog(t *testing.T) {
	const prefix = "2026-01-02T03:04:05.000Z [ERROR] provider.terraform-provider-x_v1.0.0"
	r := parse(output{
		stdout: []byte(`{"type": "diagnostic", "diagnostic": {"severity": "error", "summary": "Plugin did not respond"}}`),
		stderr: []byte(prefix + ": panic: no\n" + prefix + "\n" + prefix + ": main.create(0x1)\n" + prefix + ": \t/src/create.go:22 +0x2\n"),
	})
	if want := "panic: no\nin main.create\nat /src/create.go:22"; r.Crash != want {
		t.Errorf("got %q, want %q", r.Crash, want)
	}
}

func TestWhatAnErrorSaysOfItsRequest(t *testing.T) {
	for message, want := range map[string][2]bool{
		"Request Failed: 429 Too Many Requests": {true, false}, "ThrottlingException: Rate exceeded": {true, false},
		"Code: 503. Errors: sealed": {false, true}, "Request Failed: 500 Internal Server Error": {false, true}, `Post "/x": EOF`: {false, true},
		"size must be at most 500": {}, "no object /things/429/ or pcab-429": {}, "rate_limit must be positive": {},
	} {
		if got := [2]bool{Throttled(message), ServerFailed(message)}; got != want {
			t.Errorf("%s: throttled and failed are %v", message, got)
		}
	}
}

func TestCleanUpCommandSuitsTheShell(t *testing.T) {
	w := New(`/my bin/terraform`, "", "/it's", []string{"TF_CLI_CONFIG_FILE=/rc"})
	for goos, want := range map[string]string{
		"linux":   `TF_CLI_CONFIG_FILE=/rc '/my bin/terraform' '-chdir=/it'\''s' destroy`,
		"windows": `$env:TF_CLI_CONFIG_FILE = '/rc'; & '/my bin/terraform' '-chdir=/it''s' 'destroy'`,
	} {
		if got := w.ShellCommand(goos, "destroy"); got != want {
			t.Errorf("%s: got %s", goos, got)
		}
	}
}
