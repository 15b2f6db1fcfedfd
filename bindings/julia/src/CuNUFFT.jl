"""
Non-uniform FFTs by the cunufft library: on the GPU for `CuArray`s, and on its host device for `Array`s.

The library is `ENV["CUNUFFT_LIBRARY"]`, or else `libcunufft` on the loader's path.
"""
module CuNUFFT

using Libdl

export Plan, setpts!, execute, execute!, destroy!, plan_info, NUFFTError

include("library.jl")

"Where work on some kind of array runs at present. `owner` keeps the stream alive."
struct Placement
    device_id::Cint
    stream::Ptr{Cvoid}
    owner::Any
end

placement(::Type{<:Array}) = Placement(DEVICE_HOST, C_NULL, nothing)

"""
    Plan(T, type, modes; arrays=Array, iflag=1, ntransf=1, tol=1e-5, options...)

A plan in the precision `T`, `Float32` or `Float64`, for arrays of the kind `arrays`: `Array` or `CuArray`.
`modes` is a tuple of mode counts for types 1 and 2, and the dimension for type 3. `options` are fields
of `cunufft_opts`. The garbage collector frees the plan, or `destroy!` does at once.
"""
mutable struct Plan{T<:Union{Float32,Float64},A<:DenseArray}
    handle::Ptr{Cvoid}
    const type::Int
    const dim::Int
    const ntransf::Int
    const placement::Placement
    c_shape::Dims{1}  # Of one transform.
    f_shape::Dims
end

function Plan(::Type{T}, type::Integer, modes::Union{Integer,Tuple{Vararg{Integer}}}; arrays::Type{A}=Array,
              iflag::Integer=1, ntransf::Integer=1, tol::Real=1e-5, options...) where {T<:Union{Float32,Float64},A}
    type == 3 && !(modes isa Integer) && throw(ArgumentError("type 3 takes a dimension, not the modes $modes"))
    dim, f_shape = type == 3 ? (modes, (0,)) : (length(modes), Int.(Tuple(modes)))
    place = placement(A)
    opts = Options()
    for (name, value) in options
        name in (:gpu_device_id, :gpu_stream) && throw(ArgumentError("$name follows from `arrays`"))
        hasfield(Options, name) || throw(ArgumentError("$name is not an option"))
        setproperty!(opts, name, value)
    end
    opts.gpu_device_id, opts.gpu_stream = place.device_id, place.stream

    handle = Ref{Ptr{Cvoid}}()
    check(makeplan(T, type, dim, collect(Int64, f_shape), iflag, ntransf, tol, handle, opts))
    plan = Plan{T,A}(handle[], type, dim, ntransf, place, (0,), f_shape)
    # The closure is a root until it has run, so the stream is never collected before the plan.
    return finalizer(dead -> GC.@preserve(place, free(dead)), plan)
end

function free(plan::Plan{T}) where {T}
    handle, plan.handle = plan.handle, C_NULL
    return handle == C_NULL ? Cint(0) : ccall(symbol(T, :destroy), Cint, (Ptr{Cvoid},), handle)
end

"Frees the plan now. Doing so twice is harmless."
destroy!(plan::Plan) = check(free(plan))

# A ccall keeps the plan alive while it uses the handle.
Base.unsafe_convert(::Type{Ptr{Cvoid}}, plan::Plan) = plan.handle

"The array's address, once it is known to be what the plan will read or write."
function address(plan::Plan{T,A}, array, element::Type, count::Integer) where {T,A}
    array isa A && eltype(array) == element ||
        throw(ArgumentError("the plan takes $(nameof(A))s of $element, not $(typeof(array))"))
    length(array) == count || throw(DimensionMismatch("the plan needs $count elements, not $(length(array))"))
    placement(A) == plan.placement || throw(ArgumentError("the plan was made for another device or stream"))
    return Ptr{Cvoid}(UInt(pointer(array)))
end

"The count and the three addresses of a set of `dim` axes."
function point_set(plan::Plan{T}, axes::Tuple, dim::Integer, name::String) where {T}
    length(axes) == dim || throw(ArgumentError("the plan takes $dim arrays of $name, not $(length(axes))"))
    count = dim == 0 ? 0 : length(axes[1])
    return count, ntuple(axis -> axis <= dim ? address(plan, axes[axis], T, count) : C_NULL, 3)...
end

"""
    setpts!(plan, x[, y[, z]]; frequencies=(s[, t[, u]]))

Gives the plan its points, and for type 3 its frequencies. The plan keeps its own copy.
"""
function setpts!(plan::Plan{T}, points...; frequencies::Tuple=()) where {T}
    GC.@preserve points frequencies begin
        M, x, y, z = point_set(plan, points, plan.dim, "coordinates")
        N, s, t, u = point_set(plan, frequencies, plan.type == 3 ? plan.dim : 0, "frequencies")
        check(ccall(symbol(T, :setpts), Cint,
                    (Ptr{Cvoid}, Int64, Ptr{Cvoid}, Ptr{Cvoid}, Ptr{Cvoid}, Int64, Ptr{Cvoid}, Ptr{Cvoid}, Ptr{Cvoid}),
                    plan, M, x, y, z, N, s, t, u))
    end
    plan.c_shape = (M,)
    plan.type == 3 && (plan.f_shape = (N,))
    return plan
end

"""
    execute!(output, plan, input)

Writes the transforms of `input` to `output`. The transform's index is the last of both.
"""
function execute!(output, plan::Plan{T}, input) where {T}
    c, f = plan.type == 2 ? (output, input) : (input, output)
    GC.@preserve c f check(ccall(symbol(T, :execute), Cint, (Ptr{Cvoid}, Ptr{Cvoid}, Ptr{Cvoid}), plan,
                                 address(plan, c, Complex{T}, prod(plan.c_shape) * plan.ntransf),
                                 address(plan, f, Complex{T}, prod(plan.f_shape) * plan.ntransf)))
    return output
end

"As `execute!`, into a new array."
function execute(plan::Plan, input)
    shape = plan.type == 2 ? plan.c_shape : plan.f_shape
    return execute!(similar(input, plan.ntransf == 1 ? shape : (shape..., plan.ntransf)), plan, input)
end

"What the plan chose when it was given its points."
function plan_info(plan::Plan{T}) where {T}
    info = Ref{PlanInfo}()
    check(ccall(symbol(T, :get_info), Cint, (Ptr{Cvoid}, Ref{PlanInfo}), plan, info))
    return info[]
end

end
