// Package mutants checks that the ordinary tests can fail. A mutant is the library
// with one deliberate break, and "make mutants" requires each to be caught by the
// tests that it names. The break is planted with the go command's -overlay, so no
// file is edited.
package mutants
