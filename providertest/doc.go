// Package providertest asserts what terraform-plugin-testing cannot see:
// warnings, leaked secrets and the calls that an ephemeral resource gets.
//
// # The recorder
//
// A [Recorder] stands between the CLI and the provider. Give it to a test case in
// place of the provider, and question it from a step or after the last one:
//
//	rec := providertest.NewRecorder(providerserver.NewProtocol6(New())())
//	resource.Test(t, resource.TestCase{
//		ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){"cloud": rec.Factory},
//		Steps: []resource.TestStep{{
//			PreConfig:     rec.BeginStep,
//			Config:        config,
//			PostApplyFunc: func() { rec.ExpectWarning(t, "Deprecated Size") },
//		}},
//	})
//	rec.ExpectNoLeak(t, password)
//
// This package does not import terraform-plugin-testing, so it also serves tests
// that use SDKv2's harness or none. A protocol 5 provider goes through
// terraform-plugin-mux's tf5to6server first: see the example of [NewRecorder].
//
// # Warnings and calls
//
// [Recorder.ExpectWarning], [Recorder.ExpectNoWarning] and
// [Recorder.EphemeralCalls] concern the current step: everything since the last
// [Recorder.BeginStep], or since the recorder was made. PostApplyFunc does not run
// for a step that imports, refreshes or expects an error; check such a step in the
// next one's PreConfig, or after the test case.
//
// The recorder sees what the provider said, which is not always what the user is
// shown: Terraform up to 1.15 drops every diagnostic from Renew.
//
// # Leaks
//
// [Recorder.ExpectNoLeak] searches all that the provider stored, reported or
// logged, in every step, for a secret and its common encodings and hashes.
// [Recorder.ExpectNotPrinted] is for a secret that belongs in state.
//
// Logs are recorded at every level whatever TF_LOG says, and passed on at the
// trace level. The recorder does not see the standard log package or standard
// error, entries that a TF_LOG_SDK_FRAMEWORK setting turns off, or what the CLI
// itself writes: a literal in the configuration is in the plan file regardless.
//
// # Ephemeral resources in virtual time
//
// [Simulate] drives an ephemeral resource with no CLI, the way [Terraform] or
// [OpenTofu] does, down to the Close that a failed run skips. Inside
// testing/synctest, a test of an eight-hour lease takes milliseconds.
package providertest
