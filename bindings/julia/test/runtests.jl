# On the host device, against the transforms' matrices.
using CuNUFFT, LinearAlgebra, Random, Test

const random = Xoshiro(1)
const all_modes = ((120,), (14, 9), (6, 7, 4))

draw_axes(T, dim, count, limit) = ntuple(_ -> T.(limit .* (2 .* rand(random, count) .- 1)), dim)

function lattice(modes)
    k = vec(collect(Iterators.product((-(n ÷ 2):((n - 1) ÷ 2) for n in modes)...)))
    return ntuple(axis -> getindex.(k, axis), length(modes))
end

waves(k, x, iflag) = cis.(iflag .* sum(Float64.(k[axis]) * Float64.(x[axis])' for axis in eachindex(x)))

is_near(found, exact, tol) = norm(vec(found) - vec(exact)) <= tol * norm(exact)

@testset "CuNUFFT" begin
    @testset "$(length(modes))d$type in $T" for (T, tol) in ((Float32, 1e-4), (Float64, 1e-10)), type in 1:3,
                                                modes in all_modes
        dim = length(modes)
        ntransf, iflag = dim, (-1)^dim
        x = draw_axes(T, dim, 300, π)
        k = type == 3 ? draw_axes(T, dim, 200, 4) : lattice(modes)
        matrix = type == 2 ? waves(x, k, iflag) : waves(k, x, iflag)
        input = randn(random, Complex{T}, size(matrix, 2), ntransf)

        plan = Plan(T, type, type == 3 ? dim : modes; iflag, ntransf, tol, gpu_method=1)
        output = execute(setpts!(plan, x...; frequencies=type == 3 ? k : ()), input)
        shape = (modes, (300,), (200,))[type]
        @test size(output) == (ntransf == 1 ? shape : (shape..., ntransf))
        @test norm(vec(output) - vec(matrix * input)) <= tol * norm(matrix * input)
        @test is_near(execute_adjoint(plan, output), matrix' * reshape(output, :, ntransf), tol)
    end

    @testset "options and choices" begin
        @test sizeof(CuNUFFT.Options) == sizeof(CuNUFFT.PlanInfo) == 256
        plan = Plan(Float64, 1, (40, 30); gpu_method=1, upsampfac=2, kernel_width=9)
        info = plan_info(setpts!(plan, draw_axes(Float64, 2, 50, π)...))
        @test (info.device_id, info.method, info.kernel_width) == (CuNUFFT.DEVICE_HOST, 1, 9)
        @test all(info.fine_grid .>= (80, 60, 1)) && info.upsampfac >= 2 && info.bytes > 0
        @test CuNUFFT.version() >= v"0.1"
        @test isnothing(CuNUFFT.release_caches())
    end

    @testset "the sort and the FFT" begin
        planned(; options...) = plan_info(setpts!(Plan(Float64, 1, (40, 30); options...), draw_axes(Float64, 2, 50, π)...))
        info = planned(gpu_method=1, sort_engine=:thrust, fft_engine=:cufft)
        @test (info.sort_engine, info.fft_engine, info.concessions) == (:thrust, :cufft, [])
        direct = planned(gpu_method=16)
        @test (direct.sort_engine, direct.fft_engine) == (:none, :none)
        @test_throws "status 100" planned(gpu_method=1, sort_engine=:bucket)
        @test_throws "status 100" planned(gpu_method=1, fft_engine=:line)
        @test_throws "sort_engine must be one of" planned(sort_engine=:bubble)
    end

    @testset "double coordinates" begin
        x, c = draw_axes(Float64, 1, 300, π), randn(random, ComplexF32, 300)
        plan = Plan(Float32, 1, 5000; double_coordinates=true, tol=1e-5)
        @test is_near(execute(setpts!(plan, x...), c), waves(lattice(5000), x, 1) * c, 1e-5)
        @test_throws "of Float64, not" setpts!(plan, Float32.(x[1]))
        @test_throws "double_coordinates is for plans" CuNUFFT.Solver(Float32, 8; double_coordinates=true)
    end

    @testset "bad input" begin
        @test_throws r"status 9: .*ntransf" Plan(Float64, 1, (8,); ntransf=0)
        @test_throws "mode_order is not an option" Plan(Float64, 1, (8,); mode_order=1)
        @test_throws ArgumentError Plan(Float64, 1, (8,); gpu_device_id=0)
        @test_throws ArgumentError Plan(Float64, 3, (8, 8))

        plan = Plan(Float64, 1, (8, 8))
        @test_throws NUFFTError execute(plan, ComplexF64[])
        @test_throws ArgumentError setpts!(plan, zeros(5))
        @test_throws ArgumentError setpts!(plan, zeros(5), zeros(Float32, 5))
        @test_throws ArgumentError setpts!(plan, zeros(5), view(zeros(10), 1:2:10))
        @test_throws DimensionMismatch setpts!(plan, zeros(5), zeros(4))
        setpts!(plan, zeros(5), zeros(5))
        @test_throws DimensionMismatch execute(plan, ones(ComplexF64, 4))
        @test_throws DimensionMismatch execute!(zeros(ComplexF64, 8, 7), plan, ones(ComplexF64, 5))
    end

    @testset "freeing by $release" for release in (destroy!, finalize)
        plan = Plan(Float32, 2, 16)
        release(plan)
        @test_throws "status 16" plan_info(plan)
        @test isnothing(destroy!(plan))
    end

    include("operators.jl")
    include("solver.jl")
end
