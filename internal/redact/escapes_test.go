package redact_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/providerkit/providerkit/internal/leak"
	"github.com/providerkit/providerkit/internal/redact"
)

func TestSecretIsFoundInAnyLanguage(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ secret, echo string }{
		"SQL":                 {"SECRETit's", "SECRETit''s"},
		"SQL in SQL":          {"it's mine", "it''''s mine"},
		"SQL in JSON":         {`say "it's" me`, `say \"it''s\" me`},
		"SQL, concatenated":   {"it's mine", "it' || chr(39) || 's mine"},
		"PostgreSQL, Unicode": {"naïve", `na\00EFve`},
		"shell":               {"it's mine", `it'\''s mine`},
		"shell, by Python":    {"it's mine", `it'"'"'s mine`},
		"shell, twice":        {"it's mine", `it'\''\'\'''\''s mine`},
		"shell, by printf":    {"one\ntwo $x", `one'$'\n''two\ \$x`},
		"PowerShell":          {"a$b\tcd", "a`$b`tcd"},
		"cmd":                 {"a&b%cd", "a^&b%%cd"},
		"CSV":                 {`a"b,c`, `a""b,c`},
		"LDAP":                {"a*b(é)c", `a\2ab\28\c3\a9\29c`},
		"quoted-printable":    {"a=b é c", "a=3Db=20=C3=A9 c"},
		"octal":               {"a'b😀c", `a\047b\360\237\230\200c`},
		"XML name":            {"a b😀c", "a_x0020_b_xD83D__xDE00_c"},
		"JSON pointer":        {"one/two~x", "one~1two~0x"},
		"LaTeX":               {`one\two`, `one\textbackslash{}two`},
		"template":            {"a${b}c", "a$${b}c"},
		"regular expression":  {"a.b*cd", "a[.]b[*]cd"},
		"wrapped":             {"open up now", "open \n   up now"},
		"numbers at the ends": {"!open!", "=21open=21"},
		"only punctuation":    {`!'#'$`, `!''#''$`},
		"distinctive, named":  {"Tr0ub4dor&x", "Tr0ub4dor_amp_x"},
		"distinctive, lost":   {"Tr0ub4dor&x", "Tr0ub4dorx"},
		"short":               {"a'b", "a''b"},
	} {
		text := "near '" + c.echo + "' at line 1"
		if got := redact.New(c.secret).Text(text); got != "near '"+redact.Mask+"' at line 1" {
			t.Errorf("%s: got %s", name, got)
		}
		if _, found := leak.For(c.secret).In(text); !found {
			t.Errorf("%s: the search for a leak missed it", name)
		}
	}
	if got := redact.New("<Tr0ub4dor>").Text("near {lt}Tr0ub4dor{gt}"); strings.Contains(got, "Tr0ub4dor") {
		t.Errorf("names at the ends: got %s", got)
	}
}

// Each language is made up, so that no list could know it.
func TestSecretIsFoundInInventedLanguages(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(5, 6))
	pick := func(from string) string { runes := []rune(from); return string(runes[rng.IntN(len(runes))]) }
	const specials = " !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~é😀\t"
	for range 2000 {
		open, closing := pick("!#$%&*<?[\\^`{|~"), []string{"", ";", "}", "]"}[rng.IntN(4)]
		escape := []func(rune) string{
			func(r rune) string { return string(r) + string(r) },
			func(r rune) string { return open + string(r) + closing },
			func(r rune) string { return fmt.Sprintf("%sq%03o%s", open, r, closing) },
			func(r rune) string { return fmt.Sprintf("%s%03d%s", open, r, closing) },
			func(r rune) string { return fmt.Sprintf("%sU+%04X%s", open, r, closing) },
			func(r rune) string { return open + "name" + string('a'+r%26) + closing },
		}[rng.IntN(6)]
		secret, echo := "ke", "ke"
		for range 1 + rng.IntN(12) {
			next := pick([]string{"abxyz019", specials}[rng.IntN(2)])
			if secret += next; strings.Contains(specials, next) && rng.IntN(4) > 0 {
				next = escape([]rune(next)[0])
			}
			echo += next
		}
		if got := redact.New(secret + "yz").Text("near '" + echo + "yz'."); got != "near '"+redact.Mask+"'." {
			t.Fatalf("%q as %q: got %q", secret, echo, got)
		}
	}
}

func TestOrdinaryMessagesAreLeftAlone(t *testing.T) {
	t.Parallel()
	for secret, messages := range map[string][]string{
		"admin-password": {"the admin password is weak", "admin_password", "admin-user-password", "admin/new/password", `{"user":"admin","new":"password"}`},
		"pass word":      {"password", "pass the word", "pass, or 32 word"},
		"password!":      {"the password's length", "password(s)", "password: error 33", `password\n`},
		"it's":           {"its", "it is", "it has", "it-is", "limit(s)"},
		"a.b.c":          {"a b c", "a, b, c", "abc", "a/b/c"},
		"!@#$":           {"100% of $5 (#3)!", "----"},
		"Test-Pass-1":    {"Test-Other-Pass-1", "Test Pass 1"},
		"SECRETit's":     {"SECRETit is", "SECRET and it's"},
	} {
		for _, message := range messages {
			if got := redact.New(secret).Text(message); got != message {
				t.Errorf("%q changed %q to %q", secret, message, got)
			}
			if form, found := leak.For(secret).In(message); found {
				t.Errorf("%q was found in %q as %s", secret, message, form)
			}
		}
	}
}

// The secrets are made of words that stand next to each other in the text, which is the
// hardest case for it.
func TestProseIsLeftAlone(t *testing.T) {
	t.Parallel()
	license, err := os.ReadFile(filepath.Join("..", "..", "LICENSE"))
	if err != nil {
		t.Fatal(err)
	}
	words := strings.FieldsFunc(string(license), func(r rune) bool { return r < 'A' || r > 'z' })
	var secrets []string
	for i := 0; i < len(words)-2; i += 7 {
		secrets = append(secrets, words[i]+string("!#$%&+?@"[i%8])+words[i+1+i%2])
	}
	if got := redact.New(secrets...).Text(string(license)); got != string(license) {
		at := strings.Index(got, redact.Mask)
		t.Errorf("masked %q", license[at:at+40])
	}
}

func TestScrubbingTwiceChangesNothing(t *testing.T) {
	t.Parallel()
	s := redact.New("hunter2", "dact")
	if got := s.Text(s.Text("bad hunter2.")); got != "bad "+redact.Mask+"." {
		t.Errorf("got %q", got)
	}
}

// Punctuation that repeats has the most readings.
func BenchmarkTextOfPunctuation(b *testing.B) {
	for _, size := range []int{1 << 8, 1 << 12} {
		s, text := redact.New(strings.Repeat("-", 32)+"!"), strings.Repeat("-", size)
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			for b.Loop() {
				s.Text(text)
			}
		})
	}
}
