"""The story loop as two Triton kernels. One program reads one story, with its library in registers.

The two D × D layers do not fit on a multiprocessor (512 KB at D = 256), so each word streams them
from the L2 cache, and that sets the pace. Tensors are contiguous float32. SLOTS and WIDTH are S and
D rounded up to powers of two; no attention goes to the spare slots, and the spare columns stay 0.
"""

import triton
import triton.language as tl
from triton.language import constexpr, tensor


@triton.jit
def _tanh(u: tensor) -> tensor:
    return 2 * tl.sigmoid(2 * u) - 1


@triton.jit
def _attend(E: tensor, v: tensor, in_S: tensor) -> tensor:
    scores = tl.where(in_S, tl.sum(E * v[None, :], 1), -float("inf"))
    shares = tl.exp(scores - tl.max(scores, 0))
    return shares / tl.sum(shares, 0)


@triton.jit
def _scores_gradient(shares: tensor, d_shares: tensor) -> tensor:
    return shares * (d_shares - tl.sum(shares * d_shares, 0))


@triton.jit
def _store_and_multiply(v: tensor, at: tensor, W: tensor, D: constexpr, WIDTH: constexpr) -> tensor:
    """v @ W. Registers cannot be sliced, so v comes back in pieces from where it is stored."""
    ROWS: constexpr = min(WIDTH, 2048 // WIDTH)
    d = tl.arange(0, WIDTH)
    tl.store(at + d, v, d < D)
    tl.debug_barrier()
    # Threads add up their own products, and meet only once, in the last sum. Unrolling keeps
    # enough loads in flight to hide the cache's latency.
    products = tl.zeros((ROWS, WIDTH), tl.float32)
    for start in tl.range(0, D, ROWS, loop_unroll_factor=8):
        rows = start + tl.arange(0, ROWS)[:, None]
        tile = tl.load(W + rows * D + d[None, :], (rows < D) & (d < D)[None, :], 0.0)
        products += tl.load(at + rows, rows < D, 0.0) * tile
    return tl.sum(products, 0)


@triton.jit(do_not_specialize=["T"])
def forward(
    language: tensor, mask: tensor, insertable: tensor, initial: tensor,
    W_b_T: tensor, W_n_T: tensor, new_bias: tensor, W_a: tensor, gate_bias: tensor,
    final: tensor, b_all: tensor, i_all: tensor,
    E_all: tensor, n_all: tensor, gates: tensor, p_all: tensor, q_all: tensor,
    T: int, S: constexpr, D: constexpr, SLOTS: constexpr, WIDTH: constexpr, LEARNING: constexpr,
) -> None:  # fmt: skip
    """Fills `final`, `b_all` and `i_all`, and if LEARNING the rest. E and b are before the word."""
    story = tl.program_id(0).to(tl.int64)
    s, d = tl.arange(0, SLOTS), tl.arange(0, WIDTH)
    in_S, in_D = s < S, d < D
    cells, inside = s[:, None] * D + d[None, :], in_S[:, None] & in_D[None, :]
    above = tl.broadcast_to(tl.maximum(s - 1, 0)[:, None], (SLOTS, WIDTH))
    bias, w_a = tl.load(new_bias + d, in_D, 0.0), tl.load(W_a + d, in_D, 0.0)
    E, b = tl.load(initial + cells, inside, 0.0), tl.zeros((WIDTH,), tl.float32)
    for t in range(T):
        word = story * T + t
        if tl.load(mask + word):
            x = tl.load(language + word * D + d, in_D, 0.0)
            allowed = tl.load(insertable + word)
            if LEARNING:
                tl.store(E_all + word * S * D + cells, E, inside)
            i = _tanh(x + _store_and_multiply(b, b_all + word * D, W_b_T, D, WIDTH))
            n = _tanh(bias + _store_and_multiply(i, i_all + word * D, W_n_T, D, WIDTH))
            gate = tl.sigmoid(tl.sum(w_a * i, 0) + tl.load(gate_bias))
            pushed = tl.where(s[:, None] == 0, n[None, :], tl.gather(E, above, 0))
            E += gate * allowed * (pushed - E)  # Eq. 1 and 2
            p = _attend(E, n, in_S)  # Eq. 3
            E = _tanh(E + p[:, None] * n[None, :])  # Eq. 4
            q = _attend(E, i, in_S)  # Eq. 5
            b = tl.sum(q[:, None] * E, 0)  # Eq. 6
            if LEARNING:
                tl.store(n_all + word * D + d, n, in_D)
                tl.store(gates + word, gate)
                tl.store(p_all + word * S + s, p, in_S)
                tl.store(q_all + word * S + s, q, in_S)
    tl.store(final + story * S * D + cells, E, inside)


@triton.jit(do_not_specialize=["T"])
def backward(
    d_final: tensor, mask: tensor, insertable: tensor, W_b: tensor, W_n: tensor, W_a: tensor,
    final: tensor, i_all: tensor,
    E_all: tensor, n_all: tensor, gates: tensor, p_all: tensor, q_all: tensor,
    dx_all: tensor, dn_all: tensor, da_all: tensor, d_initial: tensor,
    T: int, S: constexpr, D: constexpr, SLOTS: constexpr, WIDTH: constexpr,
) -> None:  # fmt: skip
    """Fills the last four tensors. dx and dn are taken before their tanh, da after its sigmoid."""
    story = tl.program_id(0).to(tl.int64)
    s, d = tl.arange(0, SLOTS), tl.arange(0, WIDTH)
    in_S, in_D, top = s < S, d < D, s[:, None] == 0
    cells, inside = s[:, None] * D + d[None, :], in_S[:, None] & in_D[None, :]
    below = tl.broadcast_to(tl.minimum(s + 1, SLOTS - 1)[:, None], (SLOTS, WIDTH))
    w_a = tl.load(W_a + d, in_D, 0.0)
    E = tl.load(final + story * S * D + cells, inside, 0.0)
    dE, db = tl.load(d_final + story * S * D + cells, inside, 0.0), tl.zeros((WIDTH,), tl.float32)
    for t in range(T):
        word = story * T + T - 1 - t
        if tl.load(mask + word):
            # All that comes from main memory is asked for at once, so it is waited for once.
            i = tl.load(i_all + word * D + d, in_D, 0.0)
            n = tl.load(n_all + word * D + d, in_D, 0.0)
            p = tl.load(p_all + word * S + s, in_S, 0.0)
            q = tl.load(q_all + word * S + s, in_S, 0.0)
            gate = tl.load(gates + word)
            a = gate * tl.load(insertable + word)
            E_old = tl.load(E_all + word * S * D + cells, inside, 0.0)

            dq = _scores_gradient(q, tl.sum(E * db[None, :], 1))  # Eq. 6 and 5
            di = tl.sum(dq[:, None] * E, 0)
            dE = (dE + q[:, None] * db[None, :] + dq[:, None] * i[None, :]) * (1 - E * E)  # Eq. 4
            dp = _scores_gradient(p, tl.sum(dE * n[None, :], 1))  # Eq. 3
            dE_hat = dE + dp[:, None] * n[None, :]
            E_above = tl.load(E_all + word * S * D + cells - D, inside & ~top, 0.0)
            change = tl.where(top, n[None, :], E_above) - E_old  # Eq. 2 and 1
            dn_by_slot = p[:, None] * dE + dp[:, None] * (E_old + a * change)
            dn = tl.sum(dn_by_slot + tl.where(top, a * dE_hat, 0.0), 0) * (1 - n * n)
            da = tl.sum(tl.sum(dE_hat * change, 0), 0)
            dE_below = tl.where(s[:, None] < S - 1, tl.gather(dE_hat, below, 0), 0.0)
            E, dE = E_old, dE_hat + a * (dE_below - dE_hat)

            tl.store(da_all + word, da)
            di += da * a * (1 - gate) * w_a
            di += _store_and_multiply(dn, dn_all + word * D, W_n, D, WIDTH)
            db = _store_and_multiply(di * (1 - i * i), dx_all + word * D, W_b, D, WIDTH)
    tl.store(d_initial + story * S * D + cells, dE, inside)
