"""Streams, CUDA graphs and memory. All need a GPU."""

import pytest

import cunufft
from reference import error, noise, points_in, type2

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.usefixtures("cuda")

SHAPE = (32, 24)
SLOW = 200_000_000  # Clock cycles, for which a stream stays busy while the host runs ahead.


@pytest.fixture
def data(rng):
    return points_in(rng, 3000, 2, dtype="float32"), noise(rng, *SHAPE, dtype="complex64")


def on_gpu(*arrays):
    return [torch.tensor(array, device="cuda") for array in arrays]


def operators(x, ones):
    """Each way to a type 2, on a grid."""
    options = {"tol": 1e-4, "gpu_method": 1}
    S = cunufft.Sense(x, ones[None], **options)
    return [lambda f: cunufft.nufft2(x, f, **options), cunufft.Nufft(x, SHAPE, **options), lambda f: S(f)[0]]


def test_pytorch_side_streams(data):
    x, f = on_gpu(*data)
    for operator in operators(x, torch.ones_like(f)):
        late, side = torch.zeros_like(f), torch.cuda.Stream()
        operator(late)
        torch.cuda.synchronize()
        with torch.cuda.stream(side):
            torch.cuda._sleep(SLOW)
            late.copy_(f)
            found = operator(late)
        assert not side.query()
        side.synchronize()
        assert error(found.numpy(force=True), type2(*data, SHAPE)) < 1e-4


def test_an_input_outlasts_its_last_reference(data):
    x, f = on_gpu(*data)
    for operator in operators(x, torch.ones_like(f)):
        given, side = f.clone(), torch.cuda.Stream()
        operator(given)
        torch.cuda.synchronize()
        with torch.cuda.stream(side):
            torch.cuda._sleep(SLOW)
            found = operator(given)
        del given  # Were its memory free now, the litter would get it.
        litter = [torch.full_like(f, torch.nan) for _ in range(8)]
        side.synchronize()
        assert error(found.numpy(force=True), type2(*data, SHAPE)) < 1e-4
        del litter


def test_cupy_side_streams(cupy, data):
    x, f = map(cupy.asarray, data)
    for operator in operators(x, cupy.ones_like(f)):
        given, side = f / 2, cupy.cuda.Stream(non_blocking=True)
        operator(given)
        given *= 1  # Compiles CuPy's kernel, which takes longer than the stream is held up.
        cupy.cuda.Device().synchronize()
        with torch.cuda.stream(torch.cuda.ExternalStream(side.ptr)):
            torch.cuda._sleep(SLOW)
        with side:
            given *= 2
            found = operator(given)
        assert not side.done
        del given
        litter = [cupy.full_like(f, cupy.nan) for _ in range(8)]
        side.synchronize()
        assert error(found.get(), type2(*data, SHAPE)) < 1e-4
        del litter, side
        assert error(operator(f).get(), type2(*data, SHAPE)) < 1e-4


def captured(step):
    side, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        step()
    torch.cuda.current_stream().wait_stream(side)
    with torch.cuda.graph(graph):
        result = step()
    return graph, result


def test_cuda_graphs(data):
    x, f = on_gpu(*data)
    for operator in operators(x, torch.ones_like(f)):
        static = torch.zeros_like(f)
        graph, found = captured(lambda operator=operator, static=static: operator(static))
        for factor in (1, 2j):
            static.copy_(factor * f)
            graph.replay()
            assert error(found.numpy(force=True), factor * type2(*data, SHAPE)) < 1e-4
            assert error(operator(f).numpy(force=True), type2(*data, SHAPE)) < 1e-4


def test_cupy_graphs(cupy, data):
    x, f = map(cupy.asarray, data)
    plan, stream = cunufft.Nufft(x, SHAPE, tol=1e-4), cupy.cuda.Stream(non_blocking=True)
    cupy.cuda.Device().synchronize()
    with stream:
        plan(f)
        stream.begin_capture()
        found = plan(f)
        graph = stream.end_capture()
        f *= 2
        graph.launch()
        assert error(found.get(), 2 * type2(*data, SHAPE)) < 1e-4


@pytest.mark.parametrize("sets", [(), (3,)])
def test_a_graph_of_a_training_step_follows_the_points(rng, data, sets):
    x, f = (
        array.requires_grad_() for array in on_gpu(points_in(rng, *sets, 3000, 2, dtype="float32"), data[1])
    )

    def step():
        return torch.autograd.grad(cunufft.nufft2(x, f, tol=1e-5).abs().square().sum(), (x, f))

    graph, found = captured(step)
    for _ in range(2):
        with torch.no_grad():
            x *= 0.9
        graph.replay()
        for replayed, expected in zip(found, step(), strict=True):
            assert (replayed - expected).norm() < 1e-5 * expected.norm()


def test_compiled_cuda_graphs(data):
    x, f = on_gpu(*data)
    plan = cunufft.Nufft(x, SHAPE, tol=1e-4)
    compiled = torch.compile(
        lambda x, f: plan(f) + cunufft.nufft2(x, f), fullgraph=True, mode="reduce-overhead"
    )
    for factor in (1, 2, 3, 4):
        assert error(compiled(x, factor * f).numpy(force=True), 2 * factor * type2(*data, SHAPE)) < 1e-4


def test_type_3_is_planned_before_a_capture(data):
    x, c = on_gpu(data[0], data[0][:, 0].astype("complex64"))
    plan = cunufft.Nufft(x, frequencies=x)
    graph, found = captured(lambda: plan(c))
    graph.replay()
    assert (found - plan(c)).norm() < 1e-5 * found.norm()
    with pytest.raises(RuntimeError, match="planning a type 3 waits"):
        captured(lambda: cunufft.nufft3(x, c, x))


def test_dense_arrays_are_not_copied(data):
    x, f = on_gpu(*data)
    before = torch.cuda.memory_stats()["allocation.all.allocated"]
    cunufft.nufft2(x, f)
    assert torch.cuda.memory_stats()["allocation.all.allocated"] == before + 1
