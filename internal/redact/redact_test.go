package redact_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/providerkit/providerkit/internal/redact"
)

func TestText(t *testing.T) {
	t.Parallel()
	const key = "-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG9w0B\nAQ==\n-----END KEY-----\n"
	for name, c := range map[string]struct {
		secrets    []string
		text, want string // a # in want is the mask
	}{
		"no secrets":           {nil, "as it is", "as it is"},
		"no text":              {[]string{"hunter2"}, "", ""},
		"twice":                {[]string{"hunter2"}, "hunter2 is not hunter2", "# is not #"},
		"other escapes stay":   {[]string{"hunter2"}, `a%20b\n&amp; hunter2 \q %zz \`, `a%20b\n&amp; # \q %zz \`},
		"final newline gone":   {[]string{"hunter2\n"}, `bad token "hunter2"`, `bad token "#"`},
		"final newline kept":   {[]string{"hunter2\n"}, `bad token "hunter2\n"`, `bad token "#"`},
		"saved on Windows":     {[]string{"\uFEFF hunter2\r\n"}, "bad hunter2.", "bad #."},
		"other line endings":   {[]string{"one\r\ntwo\r\n"}, `"one\ntwo"`, `"#"`},
		"lines joined":         {[]string{key}, "got " + strings.ReplaceAll(key, "\n", ""), "got #"},
		"one line":             {[]string{key}, "at MIIEvQIBADANBgkqhkiG9w0B: bad", "at #: bad"},
		"path":                 {[]string{"a b+c/é"}, "GET /v1/a%20b+c%2f%C3%a9/x", "GET /v1/#/x"},
		"query":                {[]string{"a b+c/é"}, "?t=a+b%2Bc%2F%C3%A9&u=1+2", "?t=#&u=1+2"},
		"PHP":                  {[]string{"a/b/é"}, `{"t":"a\/b\/\u00e9"}`, `{"t":"#"}`},
		".NET":                 {[]string{"a+b'😀"}, `"a\u002Bb\u0027\uD83D\uDE00"`, `"#"`},
		"Python":               {[]string{`it's "x"`}, `'it\'s "x"'`, `'#'`},
		"Rust":                 {[]string{"abc\x1b"}, `"abc\u{1b}"`, `"#"`},
		"XML":                  {[]string{`a<b&'c`}, "<m>a&lt;b&amp;&apos;c</m>", "<m>#</m>"},
		"JSON under %q":        {[]string{`a"b<c`}, `"{\"t\":\"a\\\"b\\u003cc\"}"`, `"{\"t\":\"#\"}"`},
		"looks escaped":        {[]string{`a%41\n"`}, `"a%41\\n\""`, `"#"`},
		"after a stray escape": {[]string{`ab "cd`}, `100%ab+%22cd, DOMAIN\ab \"cd`, `100%#, DOMAIN\#`},
		"basic authentication": {[]string{"hunter2-Kp"}, base64.StdEncoding.EncodeToString([]byte("bob:hunter2-Kp")), "Ym9iOm#A="},
		"one inside another":   {[]string{"hunter", "hunter2-Kp"}, "<hunter2-Kp>", "<#>"},
		"overlapping":          {[]string{"abcdef", "defghi"}, "<abcdefghi>", "<#>"},
		"overlapping itself":   {[]string{"abab"}, "<ababab>", "<#>"},
		"part of the mask":     {[]string{"hunter2", "dact"}, "hunter2", "#"},
		"short":                {[]string{"a"}, `a bad value, "a", or 'a' or \"a\"`, `a bad value, "#", or '#' or \"#\"`},
		"short once trimmed":   {[]string{" a \r\n"}, "has a fault", "has a fault"},
		"blank":                {[]string{"", "    "}, `    ""`, `    ""`},
	} {
		want := strings.ReplaceAll(c.want, "#", redact.Mask)
		if got := redact.New(c.secrets...).Text(c.text); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestExactlyTheSecretGoesUnderAnyEscapes(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(3, 4))
	unquoted := func(s string) string { return s[1 : len(s)-1] }
	// Each of these escapes what it must, and other characters at random.
	each := func(must string, escape func(r rune, verb string) string) func(string) string {
		return func(s string) string {
			var b strings.Builder
			for _, r := range s {
				if strings.ContainsRune(must, r) || rng.IntN(3) == 0 {
					b.WriteString(escape(r, []string{"x", "X"}[rng.IntN(2)]))
				} else {
					b.WriteRune(r)
				}
			}
			return b.String()
		}
	}
	escapes := []func(string) string{
		url.QueryEscape, url.PathEscape, html.EscapeString,
		func(s string) string { return unquoted(strconv.Quote(s)) },
		func(s string) string { return unquoted(strconv.QuoteToASCII(s)) },
		func(s string) string { b, _ := json.Marshal(s); return unquoted(string(b)) },
		each(`\"`, func(r rune, verb string) (escape string) {
			for _, unit := range utf16.AppendRune(nil, r) {
				escape += fmt.Sprintf(`\u%04`+verb, unit)
			}
			return escape
		}),
		each("%", func(r rune, verb string) (escape string) {
			for _, b := range []byte(string(r)) {
				escape += fmt.Sprintf("%%%02"+verb, b)
			}
			return escape
		}),
	}
	alphabet := []rune("abnuXY019 \"'\\/<>&;%+=\n\t\x07é😀\u2028")
	for range 1000 {
		runes := make([]rune, 4+rng.IntN(20))
		for i := range runes {
			runes[i] = alphabet[rng.IntN(len(alphabet))]
		}
		secret := "k" + string(runes) + "z"
		echo := secret
		for range rng.IntN(5) {
			echo = escapes[rng.IntN(len(escapes))](echo)
		}
		text := `100%, C:\dir: ` + echo + " &c."
		if got, want := redact.New(secret+"\r\n").Text(text), `100%, C:\dir: `+redact.Mask+" &c."; got != want {
			t.Fatalf("%q in %q: got %q", secret, text, got)
		}
		if got := redact.New("other" + secret[:5]).Text(text); got != text {
			t.Fatalf("another secret changed %q to %q", text, got)
		}
	}
}

func TestFoundInAnyCase(t *testing.T) {
	t.Parallel()
	s := redact.New(`hunter"é`)
	if !s.FoundInAnyCase(`not "HUNTER\"\u00c9"`) || s.FoundInAnyCase(`not "HUNTER\"E"`) {
		t.Error("want the secret found in upper case, and nothing else")
	}
}

type ownDiagnostic struct{ diag.Diagnostic }

func TestDiagnosticsKeepSeverityPathAndType(t *testing.T) {
	t.Parallel()
	at := path.Root("token")
	own := ownDiagnostic{diag.NewErrorDiagnostic("Other", "Nothing secret.")}
	given := diag.Diagnostics{
		diag.NewAttributeErrorDiagnostic(at, "Bad hunter2", "Got hunter2."),
		diag.NewWarningDiagnostic("Weak", "Got hunter2."),
		own,
	}
	want := diag.Diagnostics{
		diag.NewAttributeErrorDiagnostic(at, "Bad (redacted)", "Got (redacted)."),
		diag.NewWarningDiagnostic("Weak", "Got (redacted)."),
	}
	got := redact.New("hunter2").Diagnostics(given)
	if len(got) != 3 || !got[:2].Equal(want) || got[2] != diag.Diagnostic(own) {
		t.Errorf("got %v", got)
	}
	if given[0].Summary() != "Bad hunter2" {
		t.Error("the argument was changed")
	}
}

func TestTexts(t *testing.T) {
	t.Parallel()
	text := func(v any) tftypes.Value { return tftypes.NewValue(tftypes.String, v) }
	set, dictionary := tftypes.Set{ElementType: tftypes.String}, tftypes.Map{ElementType: tftypes.String}
	v := tftypes.NewValue(tftypes.Tuple{ElementTypes: []tftypes.Type{set, dictionary, tftypes.Number}}, []tftypes.Value{
		tftypes.NewValue(set, []tftypes.Value{text("a"), text(nil), text(tftypes.UnknownValue)}),
		tftypes.NewValue(dictionary, map[string]tftypes.Value{"key": text("b")}),
		tftypes.NewValue(tftypes.Number, 1),
	})
	if got := redact.Texts(v); !slices.Equal(got, []string{"a", "b", "1"}) {
		t.Errorf("got %q", got)
	}
	if got := redact.Texts(tftypes.Value{}); got != nil {
		t.Errorf("the zero value gave %q", got)
	}
}

// A secret that overlaps itself everywhere is the worst case of a plain search.
func BenchmarkText(b *testing.B) {
	for _, size := range []int{1 << 10, 1 << 14, 1 << 18} {
		s, text := redact.New(strings.Repeat("a", size/2)), strings.Repeat("a", size)+`\\n %2541 +`
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				s.Text(text)
			}
		})
	}
}
