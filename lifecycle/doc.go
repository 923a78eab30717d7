// Package lifecycle makes a whole resource from its API client's calls. You write the
// schema, the requests that create, get, update and delete, and how an answer is stored.
// The package writes the framework's methods, so that no object and no write is lost to an
// API that is slow, busy, eventually consistent or failing.
//
// The page docs/lifecycle.md in this module is a longer guide, and examples/lifecycle is
// a whole provider.
//
// # Declare the resource
//
// A [Resource] is a package's variable. Its functions send one request each, and none of
// them waits, retries, or touches state:
//
//	var queues = lifecycle.Resource[*Client, queueModel, *Queue]{
//		Name:   "queue",
//		Schema: queueSchema,
//		IDs:    []string{"{name}"},
//		Create: func(ctx context.Context, c *Client, change lifecycle.Change[queueModel]) (*Queue, error) {...},
//		Get:    func(ctx context.Context, c *Client, m queueModel) (*Queue, error) {...},
//		Update: func(ctx context.Context, c *Client, change lifecycle.Change[queueModel]) (*Queue, error) {...},
//		Delete: func(ctx context.Context, c *Client, m queueModel) error {...},
//		Store:  func(ctx context.Context, q *Queue, m *queueModel) diag.Diagnostics {...},
//	}
//
// Return queues.New from the provider's Resources method, and let its Configure put the
// client in ResourceData. [Resource.NewDataSource] and [Resource.NewList] are a data source
// and a list resource from the same declaration.
//
// The client says what its errors mean. For HTTP that is one call of
// [statemachine.FromHTTP], which marks a missing object, a conflict, and what may pass.
//
// # What then holds
//
//   - An object whose create was accepted is in state, tainted if anything fails later.
//   - A create that may have taken effect is repeated only if that is safe, as it is with
//     [Change.Key]. Otherwise the error says what to import. No object is adopted.
//   - A new object that is not found is looked for again, even in the next run.
//   - An apply waits until reads show its write, and the object is stable.
//   - An update that fails is planned and sent again, even if the API shows its values.
//   - A call waits while the object is busy, or the API says 429.
//   - An object leaves state when a read says that it is gone, and for no other error.
//   - A change to timeouts, or to a planmodifiers.ProviderOnly attribute, calls nothing.
//   - While the provider's settings are unknown, state is kept: see [ErrUnknownSettings].
//
// # Say what else is true of the API
//
//	Objects have statuses.                  Machine
//	Objects have an etag or a revision.     Version
//	Reads are never behind, or far behind.  Lag
//	There is no update.                     Immutable
//	A create takes several requests.        Finish
//	A write is answered with an operation.  poll it, and mark the error with [Accepted]
//	Objects can be listed.                  List
//	One method fits none of this.           Extend, and write it by hand
//
// The rules of planmodifiers and writeonly work in the schema as they do under
// providerkit.Wrap. The package keeps the time of the last write, and what an update left
// unfinished, in private state under the key "providerkit.lifecycle".
package lifecycle
