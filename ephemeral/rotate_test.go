package ephemeral_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	expiry "github.com/providerkit/providerkit/ephemeral"
)

func inFile(issue issueFunc, file string) issueFunc {
	return with(issue, func(l *expiry.Lease) { l.File = file })
}

func read(t *testing.T, file string) string {
	t.Helper()
	content, err := os.ReadFile(file)
	must(t, err)
	return string(content)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectFiles(t *testing.T, dir string, want int) {
	t.Helper()
	files, err := os.ReadDir(dir)
	must(t, err)
	if len(files) != want {
		t.Errorf("the folder holds %v, want %d files", files, want)
	}
}

func TestHandlesAlwaysHoldAValidToken(t *testing.T) {
	inEachCore(t, func(t *testing.T, w *world) {
		s, dir := &issuer{ttl: time.Hour, latency: time.Second}, t.TempDir()
		file := filepath.Join(dir, "token")
		block := w.open(inFile(s.rotating, file))
		first := block.Text("token")
		expectEqual(t, "the file", read(t, file), first)

		for range 30 {
			fromFile, fromKeeper := read(t, file), w.keeper.Current(first)
			time.Sleep(20 * time.Minute)
			expectEqual(t, "the file's token, 20 minutes later", s.accepts(fromFile), true)
			expectEqual(t, "the keeper's token, 20 minutes later", s.accepts(fromKeeper), true)
		}
		info, err := os.Stat(file)
		must(t, err)
		if runtime.GOOS != "windows" {
			expectEqual(t, "mode", info.Mode(), 0o600)
		}
		expectEqual(t, "revocations before the end", s.count("revoke"), 0)
		expectEqual(t, "an unknown token", w.keeper.Current("other"), "other")
		expectText(t, w.keeper.Explain(first, errors.New("401")), "expired at 2000-01-01T01:00:00Z", "A newer token has been issued")

		block.Close()
		w.ExpectNoWarning(t)
		s.expectClean(t)
		expectFiles(t, dir, 0)
		if n := s.count("revoke"); n > 4 {
			t.Errorf("%d revocations: long-dead tokens should have been forgotten", n)
		}
	})
}

func TestFileIsRemovedBeforeRevokingWhenCloseIsSkipped(t *testing.T) {
	inEachCore(t, func(t *testing.T, w *world) {
		s, dir := &issuer{ttl: time.Hour}, t.TempDir()
		w.open(inFile(s.renewable, filepath.Join(dir, "token")))
		s.setFault(func(context.Context, string) error { expectFiles(t, dir, 0); return nil })
		w.Fail()
		expectFiles(t, dir, 1)
		must(t, w.keeper.Shutdown())
		s.expectClean(t)
	})
}

func TestOpenNeverOverwritesAPath(t *testing.T) {
	for name, create := range map[string]func(file string) error{
		"file":          func(file string) error { return os.WriteFile(file, []byte("mine"), 0o600) },
		"empty file":    func(file string) error { return os.WriteFile(file, nil, 0o600) },
		"folder":        func(file string) error { return os.Mkdir(file, 0o700) },
		"dangling link": func(file string) error { return os.Symlink(file+".target", file) },
	} {
		t.Run(name, func(t *testing.T) {
			inEachCore(t, func(t *testing.T, w *world) {
				s, dir := &issuer{ttl: time.Hour}, t.TempDir()
				file := filepath.Join(dir, "token")
				must(t, create(file))
				before, _ := os.Lstat(file)

				w.open(inFile(s.rotating, file))
				w.ExpectError(t, "Unable to Write Token File", "did not write", "a path of its own")
				s.expectClean(t)
				after, err := os.Lstat(file)
				must(t, err)
				expectEqual(t, "untouched", os.SameFile(before, after) && before.Size() == after.Size(), true)
				expectFiles(t, dir, 1)
			})
		})
	}
}

func TestOpenNeedsTheFolder(t *testing.T) {
	inEachCore(t, func(t *testing.T, w *world) {
		s := &issuer{ttl: time.Hour}
		w.open(inFile(s.rotating, filepath.Join(t.TempDir(), "missing", "token")))
		w.ExpectError(t, "Unable to Write Token File", "a folder that exists")
		s.expectClean(t)
	})
}

func TestFileThatSomeoneReplacedIsLeftAlone(t *testing.T) {
	inEachCore(t, func(t *testing.T, w *world) {
		s, file := &issuer{ttl: time.Hour}, filepath.Join(t.TempDir(), "token")
		block := w.open(inFile(s.rotating, file))
		theirs := "X" + block.Text("token")[1:]
		must(t, os.WriteFile(file, []byte(theirs), 0o600))
		time.Sleep(40 * time.Minute)
		block.Close()
		expectEqual(t, "the file", read(t, file), theirs)
		w.ExpectWarning(t, "Credential Not Renewed", "did not write")
		s.expectClean(t)
	})
}

func TestFileIsRestoredWithoutIssuingATokenForEachTry(t *testing.T) {
	inEachCore(t, func(t *testing.T, w *world) {
		s, dir := &issuer{ttl: time.Hour}, t.TempDir()
		file := filepath.Join(dir, "token")
		block := w.open(inFile(s.rotating, file))
		must(t, os.RemoveAll(dir))
		time.Sleep(45 * time.Minute)
		must(t, os.Mkdir(dir, 0o700))
		time.Sleep(5 * time.Minute)
		expectEqual(t, "the file's token is valid", s.accepts(read(t, file)), true)
		expectEqual(t, "tokens", s.count("issue"), 2)
		block.Close()
		w.ExpectNoWarning(t)
	})
}

func TestFileThatCannotBeRemovedIsAWarning(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows reports a path below a file as missing")
	}
	inEachCore(t, func(t *testing.T, w *world) {
		s, dir := &issuer{ttl: time.Hour}, t.TempDir()
		block := w.open(inFile(s.fixed, filepath.Join(dir, "token")))
		must(t, errors.Join(os.RemoveAll(dir), os.WriteFile(dir, nil, 0o600)))
		block.Close()
		w.ExpectWarning(t, "Token File Not Removed", dir)
		s.expectClean(t)
	})
}

// Only Windows refuses to remove a file that is open, so elsewhere its folder is
// taken away for a moment.
func TestFileThatIsBusyIsRemovedLaterAndDelaysNoRevocation(t *testing.T) {
	inEachCore(t, func(t *testing.T, w *world) {
		s, dir := &issuer{ttl: time.Hour}, filepath.Join(t.TempDir(), "dir")
		must(t, os.Mkdir(dir, 0o700))
		file := filepath.Join(dir, "token")
		block := w.open(inFile(s.fixed, file))

		var mend func() error
		if runtime.GOOS == "windows" {
			reader, err := os.Open(file)
			must(t, err)
			mend = reader.Close
		} else {
			must(t, errors.Join(os.Rename(dir, dir+".aside"), os.WriteFile(dir, nil, 0o600)))
			mend = func() error { return errors.Join(os.Remove(dir), os.Rename(dir+".aside", dir)) }
		}
		time.AfterFunc(time.Second+time.Millisecond, func() {
			s.expectClean(t)
			expectEqual(t, "mending", mend(), nil)
		})
		block.Close()
		w.ExpectNoWarning(t)
		expectFiles(t, dir, 0)
	})
}

func TestRotationResumesAfterALongOutageAndReportsTheGap(t *testing.T) {
	inEachCore(t, func(t *testing.T, w *world) {
		s, start := &issuer{ttl: time.Hour}, time.Now()
		s.fault = func(context.Context, string) error {
			if since := time.Since(start); since > 0 && since < 2*time.Hour {
				return errUnavailable
			}
			return nil
		}
		block := w.open(s.rotating)
		token := block.Text("token")
		time.Sleep(90 * time.Minute)
		expectText(t, w.keeper.Explain(w.keeper.Current(token), errors.New("401")), "A new one could not be issued: 503")
		time.Sleep(32 * time.Minute)
		expectEqual(t, "valid again", s.accepts(w.keeper.Current(token)), true)
		block.Close()
		w.ExpectWarning(t, "Credential Expired", "expired at 2000-01-01T01:00:00Z and was not replaced until 1h")
		if n := s.count("issue"); n > 200 {
			t.Errorf("%d tries in 90 minutes", n)
		}
	})
}

func TestTokenThatArrivesDuringCloseIsRevoked(t *testing.T) {
	inEachCore(t, func(t *testing.T, w *world) {
		s, dir := &issuer{ttl: time.Hour}, t.TempDir()
		block := w.open(inFile(s.rotating, filepath.Join(dir, "token")))
		rotating := make(chan struct{})
		s.setFault(func(ctx context.Context, action string) error {
			if action != "issue" {
				return nil
			}
			close(rotating)
			return pause(ctx, 4*time.Second)
		})
		<-rotating
		block.Close()
		expectEqual(t, "revocations", s.count("revoke"), 2)
		s.expectClean(t)
		expectFiles(t, dir, 0)
	})
}

func TestOddAnswersFromRotate(t *testing.T) {
	for name, c := range map[string]struct {
		change  func(*expiry.Lease) error
		warning string
	}{
		"no token":            {func(l *expiry.Lease) error { l.Token = ""; return nil }, "returned a Lease with no Token"},
		"already expired":     {func(l *expiry.Lease) error { l.TTL = -1; return nil }, "expired when it arrived"},
		"a lease and failure": {func(l *expiry.Lease) error { return errors.New("checking " + l.Token) }, "checking (redacted)"},
	} {
		t.Run(name, func(t *testing.T) {
			inEachCore(t, func(t *testing.T, w *world) {
				s := &issuer{ttl: 10 * time.Second}
				block := w.open(with(s.fixed, func(l *expiry.Lease) {
					l.Rotate = func(ctx context.Context) (expiry.Lease, error) {
						next, _ := s.fixed(ctx)
						err := c.change(&next)
						return next, err
					}
				}))
				time.Sleep(9 * time.Second)
				expectEqual(t, "the handle", w.keeper.Current(block.Text("token")), block.Text("token"))
				block.Close()
				w.ExpectWarning(t, c.warning)
				s.expectClean(t)
			})
		})
	}
}

func TestCachedTokenIsRevokedOnce(t *testing.T) {
	inEachCore(t, func(t *testing.T, w *world) {
		s := &issuer{ttl: time.Hour}
		var cached expiry.Lease
		var end time.Time
		issue := func(ctx context.Context) (lease expiry.Lease, err error) {
			if time.Until(end) < 10*time.Minute {
				cached, err = s.fixed(ctx)
				end = time.Now().Add(s.ttl)
			}
			cached.TTL = time.Until(end)
			return cached, err
		}
		block := w.open(with(issue, func(l *expiry.Lease) { l.Rotate = issue }))
		time.Sleep(61 * time.Minute)
		expectEqual(t, "valid", s.accepts(w.keeper.Current(block.Text("token"))), true)
		block.Close()
		w.ExpectNoWarning(t)
		s.expectClean(t)
	})
}

func TestFailedRevocationsOfOneLeaseAreOneWarning(t *testing.T) {
	inEachCore(t, func(t *testing.T, w *world) {
		s := &issuer{ttl: time.Hour, fault: failing("revoke", errUnavailable)}
		block := w.open(s.rotating)
		time.Sleep(40 * time.Minute)
		block.Close()
		w.ExpectWarning(t, "2 credentials of ephemeral.kit_token", "until 2000-01-01T01:3")
	})
}

func TestTokenThatArrivesAfterCloseIsStillRevoked(t *testing.T) {
	inEachCore(t, func(t *testing.T, w *world) {
		s, dir := &issuer{ttl: time.Hour}, t.TempDir()
		rotating := make(chan struct{})
		block := w.open(with(inFile(s.fixed, filepath.Join(dir, "token")), func(l *expiry.Lease) {
			l.Rotate = func(context.Context) (expiry.Lease, error) {
				close(rotating)
				time.Sleep(20 * time.Second)
				return s.fixed(t.Context())
			}
		}))
		<-rotating
		block.Close()
		time.Sleep(time.Minute)
		expectEqual(t, "revocations", s.count("revoke"), 2)
		s.expectClean(t)
		expectFiles(t, dir, 0)
	})
}
