package validators

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
)

// An inner is a validator that was given to [When] or [Redact].
type inner struct {
	validator.Describer
	// expects is its Description from before it saw a value, which it may remember.
	expects func() string
}

type inners []inner

func newInners(validators []validator.Describer) inners {
	var all inners
	for _, v := range validators {
		all = append(all, inner{v, sync.OnceValue(func() string { return v.Description(context.Background()) })})
	}
	return all
}

func (all inners) check(s subject) error {
	if len(all) == 0 {
		return errors.New("When or Redact was given no validator; pass at least one")
	}
	for _, v := range all {
		if v.Describer == nil || !reflect.TypeOf(v.Describer).Implements(s.kind) {
			return fmt.Errorf("When or Redact was given a %T, which is not a %s; pass a validator for the attribute's type", v.Describer, s.kind)
		}
		if r, ok := v.Describer.(rule); ok {
			if err := r.check(s); err != nil {
				return err
			}
		}
	}
	return nil
}

func (all inners) run(ctx context.Context, s subject) diag.Diagnostics {
	var diags diag.Diagnostics
	for _, v := range all {
		diags.Append(s.run(ctx, v.Describer)...)
	}
	return diags
}

func (all inners) markdown(ctx context.Context) string {
	var descriptions []string
	for _, v := range all {
		if v.Describer != nil {
			descriptions = append(descriptions, v.MarkdownDescription(ctx))
		}
	}
	return strings.Join(descriptions, ", and ")
}
