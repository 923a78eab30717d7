package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/providerkit/providerkit/internal/testkit/clitest"
)

func (b *bench) seed(name string) {
	b.api.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/objects/", strings.NewReader(fmt.Sprintf(`{"name": %q}`, name))))
}

// maybeProxied runs the command with or without -api.
func (b *bench) maybeProxied(proxied bool) outcome {
	args := b.args("-json", "-auto-approve")
	if !proxied {
		args = slices.Delete(args, 2, 4)
	}
	return command(b.t, append(b.env, "TF_VAR_api="+b.url), "", args...)
}

// body reads a request, and leaves it to be read again.
func body(r *http.Request) string {
	text, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(text))
	return string(text)
}

func TestByDefaultNothingIsGuessedAndNothingThatExistsIsHarmed(t *testing.T) {
	t.Parallel()
	b := newBench(t, map[string]string{"main.tf": strings.Replace(preamble, `variable "unique" {}`, "", 1) + `
resource "faulty_small" "parent" { name = "prod" }
resource "faulty_sound" "subject" {
  name   = "staging"
  class  = "pro"
  labels = { parent = faulty_small.parent.id }
}
resource "faulty_sound" "subject_other" {
  name  = "prod"
  image = "given"
}`})
	b.api.Upserts = true
	b.seed("prod")
	b.seed("staging")
	guess := regexp.MustCompile(`"(password|routes|port)"|"image":"[^g]|"class":"[^pb]|"name":"(prod|staging)"`)
	b.habit = func(w http.ResponseWriter, r *http.Request) {
		if text := body(r); guess.MatchString(text) || r.URL.Path == "/objects/1" || r.URL.Path == "/objects/2" {
			t.Errorf("the provider sent %s %s %s", r.Method, r.URL, text)
		}
		b.api.ServeHTTP(w, r)
	}
	o := b.check()
	o.expect(t, clean)
	expectList(t, "reached", o.Reached, "class", "image", "labels", "name")
	expectText(t, o.Summary(), "password, routes", "pass -sandbox")
	if _, peak := b.api.Counts(); peak != 2+10 {
		t.Errorf("%d objects at once, want the two that were there and ten", peak)
	}
}

func TestModuleThatIsUnsafeIsRefusedBeforeAnythingIsMade(t *testing.T) {
	t.Parallel()
	for want, inner := range map[string]string{
		"module.inner.faulty_small.x has no name": `name = "prod"`,
		"has prevent_destroy":                     "name = var.name\nlifecycle { prevent_destroy = true }",
	} {
		requirements, _, _ := strings.Cut(preamble, "variable")
		b := newBench(t, map[string]string{
			"main.tf":       preamble + subject("faulty_patient") + "module \"inner\" {\nsource = \"./inner\"\nname = var.unique\n}\n",
			"inner/main.tf": requirements + "variable \"name\" {}\nresource \"faulty_small\" \"x\" {\n" + inner + "\n}\n",
		})
		o := b.check()
		if created, _ := b.api.Counts(); o.code != failed || created > 0 || !strings.Contains(o.Error, want) {
			t.Errorf("exit %d after %d objects, want %q in: %s", o.code, created, want, o.Error)
		}
	}
}

func TestObjectThatIsNotFoundAtFirstIsStillDestroyed(t *testing.T) {
	t.Parallel()
	b := simple(t, "faulty_patient")
	// Counting requests stands in for a clock: the second object misses a delete and a read.
	var misses atomic.Int32
	b.habit = func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/objects/2" && misses.Add(1) <= 2 {
			http.NotFound(w, r)
			return
		}
		b.api.ServeHTTP(w, r)
	}
	b.check().expect(t, clean)
	if misses.Load() < 4 {
		t.Errorf("the object of the failed Create got %d requests", misses.Load())
	}
}

func TestCreateThatTakesEffectAndFailsIsNamed(t *testing.T) {
	t.Parallel()
	for _, proxied := range []bool{true, false} {
		b := simple(t, "faulty_patient")
		var once atomic.Bool
		b.habit = func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost && !once.Swap(true) {
				http.Error(w, "", http.StatusInternalServerError)
				w = httptest.NewRecorder()
			}
			b.api.ServeHTTP(w, r)
		}
		o := b.maybeProxied(proxied)
		o.expect(t, failed)
		if left := b.api.Names(); len(left) != 1 || len(o.Strays) != 1 || !strings.Contains(o.stderr, strings.TrimPrefix(left[0], "n-")) || o.Refused > 0 {
			t.Errorf("%q are left, and %d refused:\n%s", left, o.Refused, o.stderr)
		}
	}
}

func TestQuotaHidesNoFault(t *testing.T) {
	t.Parallel()
	b := simple(t, "faulty_broken")
	b.habit = func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && len(b.api.Names()) >= 5 {
			http.Error(w, `{"error": "no"}`, http.StatusForbidden)
			return
		}
		b.api.ServeHTTP(w, r)
	}
	accept := filepath.Join(t.TempDir(), "accepted")
	must(t, os.WriteFile(accept, []byte("\ufeff# known\rorphan\r\ngone faulty_broken # for now\r\ncrash size\r\n"), 0o600))
	o := b.check("-accept", accept, "-ignore", "ports,token, region", "-ignore", "faulty_broken.size")
	o.expect(t, findings, "perpetual-diff note")
	expectList(t, "accepted", keys(o.Accepted), "orphan", "gone")
	expectText(t, o.Summary(), "the check went on with fewer copies", "crash size is accepted, but was not found.")
}

func TestErrorsThatPassAndRedirectsAreNoFindings(t *testing.T) {
	clitest.RequireLong(t)
	t.Parallel()
	for _, proxied := range []bool{true, false} {
		b := newBench(t, map[string]string{"main.tf": preamble + subject("faulty_patient") + `resource "faulty_patient" "subject_b" { name = "b" }`})
		var requests atomic.Int32
		b.habit = func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.Method == http.MethodPost && r.URL.RawQuery == "":
				http.Redirect(w, r, b.url+"/objects/?again", http.StatusTemporaryRedirect)
			case requests.Add(1)%5 == 0:
				http.Error(w, "", http.StatusTooManyRequests)
			default:
				b.api.ServeHTTP(w, r)
			}
		}
		o := b.maybeProxied(proxied)
		o.expect(t, clean)
		if len(o.Doubts)+o.Refused+len(b.api.Names()) > 0 || !slices.Contains(o.Reached, "name") {
			t.Errorf("%q are left:\n%s", b.api.Names(), o.Text())
		}
	}
}

func TestDeleteThatFinishesLateIsADoubt(t *testing.T) {
	t.Parallel()
	b := simple(t, "faulty_patient")
	var reads atomic.Int32
	b.habit = func(w http.ResponseWriter, r *http.Request) {
		switch first := r.URL.Path == "/objects/1"; {
		case first && r.Method == http.MethodDelete && reads.CompareAndSwap(0, 1):
			_, _ = io.WriteString(w, "{}")
			return
		case first && reads.Load() > 0 && reads.Add(1) == 3:
			b.api.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodDelete, r.URL.Path, nil))
		}
		b.api.ServeHTTP(w, r)
	}
	o := b.check()
	o.expect(t, clean)
	expectList(t, "doubts", keys(o.Doubts), "gone")
}

func TestProvidersSecretsAreScrubbedWhereverTheyCameFrom(t *testing.T) {
	t.Parallel()
	b := newBench(t, map[string]string{
		"main.tf":     strings.Replace(preamble, "{ endpoint = var.api }", "{\nendpoint = var.api\nticket = base64decode(jsondecode(file(\"secret.json\")).t)\n}", 1) + subject("faulty_patient"),
		"secret.json": `{"t": "aHVudGVyMi1pbi1hLWZpbGU="}`,
	})
	b.env = append(b.env, "FAULTY_URL=https://me:hunter2%2Din-a-url@example.com/")
	b.habit = func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, fmt.Sprintf(`{"error": "neither %s nor hunter2-in-a-url will do"}`, r.Header.Get("Ticket")), http.StatusForbidden)
	}
	o := b.check()
	o.expect(t, failed)
	expectText(t, o.Error, "neither (redacted) nor (redacted) will do")
}
