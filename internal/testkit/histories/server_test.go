package histories

// A server is the API of one history, which holds at most one object. The
// provider writes to one, and the model to another.
type server struct {
	object object
	serial int
}

func (s *server) write(fields []field, request object) (answer object) {
	s.serial++
	s.object = storeAll(fields, s.object, clone(request), nil, s.serial)
	return answerAll(fields, s.object)
}

func (s server) clone() server { return server{clone(s.object), s.serial} }

func storeAll(fields []field, stored, request, root object, serial int) object {
	w := write{request: request, stored: stored, root: root, fresh: stored == nil, serial: serial}
	if w.fresh {
		w.stored = object{}
	}
	if root == nil {
		w.root = w.stored
	}
	for _, f := range fields {
		f.store(w)
	}
	return w.stored
}

func answerAll(fields []field, stored object) object {
	answer := object{}
	for _, f := range fields {
		f.answer(stored, answer)
	}
	return clone(answer)
}
