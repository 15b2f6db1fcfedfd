# Kinds, scale, strides, points for each transform, and streams.

@testset "kind $kind in $T" for (T, tol) in ((Float32, 1e-4), (Float64, 1e-10)), kind in (:real, :cosine, :sine)
    x, y = draw_axes(T, 2, 300, π)
    wave, lowest = kind == :sine ? (sin, 1) : (cos, 0)
    along_x, along_y = kind == :real ? (0:7, -4:4) : (lowest:lowest + 13, lowest:lowest + 8)
    term(k, l, j) = kind == :real ? cis(k * Float64(x[j]) + l * Float64(y[j])) :
                    complex(wave(k * Float64(x[j])) * wave(l * Float64(y[j])))
    matrix = reshape(ComplexF64[term(k, l, j) for k in along_x, l in along_y, j in 1:300], :, 300)
    c = randn(random, T, 300, 2)

    plan = setpts!(Plan(T, 1, (14, 9); kind, scale=0.5, plan_adjoint=true, ntransf=2, tol), x, y)
    f = execute(plan, c)
    @test (eltype(f), size(f)) == (kind == :real ? Complex{T} : T, (length(along_x), 9, 2))
    @test is_near(f, matrix * ComplexF64.(c) / 2, tol)
    @test is_near(execute_adjoint!(similar(c), plan, f), real(matrix' * ComplexF64.(reshape(f, :, 2))) / 2, tol)
    @test_throws ArgumentError execute(plan, zeros(Complex{T}, 300, 2))
    kind == :real && @test_throws DimensionMismatch execute!(zeros(Complex{T}, 14, 9, 2), plan, c)
end

@testset "points for each transform, in $T" for (T, tol) in ((Float32, 1e-4), (Float64, 1e-10))
    x, s = draw_axes(T, 1, 300, π), draw_axes(T, 1, 200, 4)
    c = randn(random, Complex{T}, 300)
    part(k, rows, columns) = waves(k, x, 1)[rows, columns] * ComplexF64.(c[columns])

    plan = setpts_each!(Plan(T, 1, 120; ntransf=3, tol), [100, 0, 200], x...)
    f = execute(plan, c)
    @test size(f) == (120, 3) && size(execute_adjoint(plan, f)) == (300,)
    @test is_near(f, [part(lattice(120), 1:120, 1:100); zeros(ComplexF64, 120); part(lattice(120), 1:120, 101:300)], tol)
    @test_throws DimensionMismatch execute(plan, zeros(Complex{T}, 300, 3))
    @test_throws DimensionMismatch setpts_each!(plan, [100, 200], x...)
    @test_throws DimensionMismatch setpts_each!(plan, [100, 1, 200], x...)
    @test_throws "status 20" setpts_each!(plan, [101, -1, 200], x...)

    plan = Plan(T, 3, 1; ntransf=2, tol)
    @test_throws DimensionMismatch setpts_each!(plan, [100, 200], x...; frequencies=s)
    setpts_each!(plan, [100, 200], x...; frequencies=s, frequency_counts=[130, 70])
    @test is_near(execute(plan, c), [part(s, 1:130, 1:100); part(s, 131:200, 101:300)], tol)
end

@testset "strides" begin
    points, frequencies, c = randn(random, 3, 300), randn(random, 2, 200), randn(random, ComplexF64, 300)
    plan = Plan(Float64, 3, 2; point_stride=3, target_stride=2, tol=1e-10)
    matrix = waves((frequencies[1, :], frequencies[2, :]), (points[1, :], points[2, :]), 1)
    @test is_near(execute(setpts!(plan, points; frequencies), c), matrix * c, 1e-10)
    @test_throws ArgumentError setpts!(plan, zeros(5), zeros(5); frequencies)
    @test_throws DimensionMismatch setpts!(plan, frequencies; frequencies)
    @test_throws "no room for 3 axes" setpts!(Plan(Float64, 1, (4, 4, 4); point_stride=2), frequencies)
    @test_throws "kind must be one of" Plan(Float64, 1, 8; kind=:tangent)
    @test_throws "status 100" Plan(Float64, 3, 1; kind=:real)
end

"A host vector that, like a `CuArray`, is used on the current stream."
struct Queued{T} <: DenseVector{T}
    values::Vector{T}
end

const current = Ref(CuNUFFT.Placement(CuNUFFT.DEVICE_HOST, C_NULL, :first))
CuNUFFT.placement(::Type{<:Queued}) = current[]
Base.size(array::Queued) = size(array.values)
Base.pointer(array::Queued) = pointer(array.values)

@testset "streams" begin
    plan = setpts!(Plan(Float64, 1, 4; arrays=Queued), Queued([0.0]))
    c, f = Queued([2.0im]), Queued(zeros(ComplexF64, 4))
    current[] = CuNUFFT.Placement(CuNUFFT.DEVICE_HOST, C_NULL, :second)
    @test_throws "another device or stream" execute!(f, plan, c)
    @test is_near(execute!(f, set_stream!(plan), c).values, fill(2.0im, 4), 1e-5)
    current[] = CuNUFFT.Placement(0, C_NULL, :third)
    @test_throws "this task is on 0" set_stream!(plan)
end
