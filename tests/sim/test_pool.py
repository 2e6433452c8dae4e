import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fleetsim.sim.capacity.pool import Pool

numbers = st.sampled_from([0, 1, 5, 1023, 1024, 1025, 3000, 4095])


@given(st.lists(st.tuples(st.sets(numbers, min_size=1), st.booleans(), st.integers(0, 9))))
def test_a_pool_acts_like_a_sorted_set(changes):
    pool, plain = Pool(4096), set()
    for group, member, count in changes:
        if len(group) == 1:
            pool.set(*group, member)
        else:
            pool.set_many(np.array(list(group)), np.full(len(group), member))
        plain = plain | group if member else plain - group
        assert pool.lowest(count) == sorted(plain)[:count]
        assert pool.lowest_array(100).tolist() == sorted(plain)
        assert len(pool) == len(plain)
