package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// A Cluster is an object of /v1/clusters, or a request for one.
type Cluster struct {
	ID     string            `json:"id,omitempty"`
	Name   string            `json:"name"`
	Labels map[string]string `json:"labels,omitempty"`
	Shards []Shard           `json:"shards"`
	// UpdateMask names the fields that a PATCH changes.
	UpdateMask []string `json:"update_mask,omitempty"`
}

// A Shard is a part of a [Cluster], which is known by its position.
type Shard struct {
	Host    string   `json:"host,omitempty"`
	Regions []Region `json:"regions"`
}

// A Region is the nodes that a [Shard] has in one place.
type Region struct {
	Name           string      `json:"name"`
	AutoScaling    AutoScaling `json:"auto_scaling"`
	ElectableSpecs Specs       `json:"electable_specs"`
	ReadOnlySpecs  Specs       `json:"read_only_specs"`
}

// AutoScaling lets the server choose the instance size of a [Region].
type AutoScaling struct {
	Enabled         bool   `json:"enabled"`
	MaxInstanceSize string `json:"max_instance_size"`
}

// Specs describe the nodes of one kind.
type Specs struct {
	InstanceSize string `json:"instance_size,omitempty"`
	NodeCount    *int64 `json:"node_count,omitempty"`
	DiskSizeGB   int64  `json:"disk_size_gb,omitempty"`
	DiskIOPS     int64  `json:"disk_iops,omitempty"`
}

// Clusters is shaped like MongoDB Atlas. A spec that a request leaves out keeps its
// value, or in a new region gets a default. Disks are rounded up to a multiple of 10
// and never shrink, and regions are listed by name. It takes any instance size that
// it is sent, so a careless update undoes the autoscaler's work.
type Clusters struct{ shelf[Cluster] }

func newClusters(mux *http.ServeMux) *Clusters {
	c := &Clusters{shelf[Cluster]{
		decide: decideCluster,
		show: func(id string, cluster Cluster) any {
			cluster.ID = id
			return cluster
		},
	}}
	c.serve(mux, http.MethodPatch, "/v1/clusters", "cluster")
	return c
}

// Scale does what the autoscaler would: it gives this instance size to the nodes of
// every region that has it enabled.
func (c *Clusters) Scale(id, size string) {
	c.Edit(id, func(cluster *Cluster) {
		for _, shard := range cluster.Shards {
			for i := range shard.Regions {
				if r := &shard.Regions[i]; r.AutoScaling.Enabled {
					r.ElectableSpecs.InstanceSize, r.ReadOnlySpecs.InstanceSize = size, size
				}
			}
		}
	})
}

func decideCluster(old *Cluster, request Cluster) (c Cluster, err error) {
	mask := []string{"name", "labels", "shards"}
	if old != nil {
		c, mask = *old, request.UpdateMask
	}
	for _, field := range mask {
		switch field {
		case "name":
			c.Name = request.Name
		case "labels":
			c.Labels = request.Labels
		case "shards":
			if c.Shards, err = decideShards(c.Shards, request.Shards); err != nil {
				return c, err
			}
		default:
			return c, fmt.Errorf("update_mask names %q, which cannot be changed", field)
		}
	}
	switch {
	case len(mask) == 0:
		return c, errors.New("update_mask is required")
	case c.Name == "" || len(c.Shards) == 0:
		return c, errors.New("name and shards are required")
	}
	return c, nil
}

func decideShards(old, shards []Shard) ([]Shard, error) {
	for i, shard := range shards {
		had := map[string]Region{}
		if i < len(old) {
			for _, r := range old[i].Regions {
				had[r.Name] = r
			}
		}
		for j := range shard.Regions {
			r := &shard.Regions[j]
			err := cmp.Or(r.ElectableSpecs.settle(had[r.Name].ElectableSpecs, 3), r.ReadOnlySpecs.settle(had[r.Name].ReadOnlySpecs, 0))
			if err != nil {
				return nil, fmt.Errorf("shard %d, region %q: %w", i, r.Name, err)
			}
		}
		slices.SortFunc(shard.Regions, func(a, b Region) int { return strings.Compare(a.Name, b.Name) })
		shards[i].Host = fmt.Sprintf("shard-%d.example.com", i)
	}
	return shards, nil
}

// settle fills in what the request left out, from the old specs or the defaults.
func (s *Specs) settle(old Specs, defaultNodes int64) error {
	s.InstanceSize = cmp.Or(s.InstanceSize, old.InstanceSize, "M10")
	s.NodeCount = cmp.Or(s.NodeCount, old.NodeCount, &defaultNodes)
	s.DiskSizeGB = (cmp.Or(s.DiskSizeGB, old.DiskSizeGB, 10) + 9) / 10 * 10
	s.DiskIOPS = 50 * s.DiskSizeGB
	if s.DiskSizeGB < old.DiskSizeGB {
		return fmt.Errorf("disk_size_gb cannot shrink from %d to %d", old.DiskSizeGB, s.DiskSizeGB)
	}
	return nil
}
