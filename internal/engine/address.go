package engine

import (
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/providerkit/providerkit/internal/value"
)

// Address names the slot to the user, such as users["alice"].password.
func (s Slot) Address() string { return s.address(true) }

func (s Slot) address(hideSecrets bool) string {
	address := s.Name
	for o := s.object; o.parent != nil; o = o.parent {
		switch {
		case o.of.nesting == single:
			address = o.of.Name + "." + address
		case o.key == "" || hideSecrets && o.of.Sensitive:
			address = o.of.Name + "[*]." + address
		default:
			address = o.of.Name + "[" + o.key + "]." + address
		}
	}
	return address
}

// Path is where a diagnostic about the slot goes. It stops at a set or a
// sensitive map, because a path into one spells out its contents.
func (s Slot) Path() path.Path {
	for o := s.object; o.parent != nil; o = o.parent {
		if o.of.nesting == inSet || o.of.nesting == inMap && o.of.Sensitive {
			s = o.parent.slot(o.of)
		}
	}
	return s.exactPath()
}

func (s Slot) exactPath() path.Path {
	o := s.object
	if o.parent == nil {
		return path.Root(s.Name)
	}
	p := o.parent.slot(o.of).exactPath()
	switch o.of.nesting {
	case inList:
		p = p.AtListIndex(o.at.Index)
	case inMap:
		p = p.AtMapKey(o.at.Name)
	case inSet:
		element, _ := value.As[attr.Value](s.Context(), value.PartType(o.of.Type, o.at), o.value)
		p = p.AtSetValue(element)
	}
	return p.AtName(s.Name)
}
