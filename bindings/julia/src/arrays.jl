# Where arrays are, and the checks that they pass before C sees their addresses.

const Precision = Union{Float32,Float64}
const Modes = Union{Integer,Tuple{Vararg{Integer}}}

"Where work on some kind of array runs at present. `owner` keeps the stream alive."
struct Placement
    device_id::Cint
    stream::Ptr{Cvoid}
    owner::Any
end

placement(::Type{<:Array}) = Placement(DEVICE_HOST, C_NULL, nothing)

"The kind of array that a plan or solver takes, and the device and stream that it is on."
mutable struct Site
    const arrays::Type
    placement::Placement
end

Site(arrays::Type) = Site(arrays, placement(arrays))

"`cunufft_opts` for work at `site`, with the fields in `keywords`."
function Options(site::Site, @nospecialize(keywords))
    opts = Options()
    for (name, value) in keywords
        name in (:gpu_device_id, :gpu_stream) && throw(ArgumentError("$name follows from `arrays`"))
        hasfield(Options, name) || throw(ArgumentError("$name is not an option"))
        setproperty!(opts, name, haskey(ENUMERATIONS, name) ? enumerator(ENUMERATIONS[name], value, "$name") : value)
    end
    opts.gpu_device_id, opts.gpu_stream = site.placement.device_id, site.placement.stream
    return opts
end

"The array's address, once it is known to be what the library will read or write."
function address(site::Site, @nospecialize(array), @nospecialize(element::Type), count::Integer, name::String)
    array isa site.arrays && eltype(array) == element ||
        throw(ArgumentError("$name: expected $(nameof(site.arrays))s of $element, not $(typeof(array))"))
    length(array) == count || throw(DimensionMismatch("$name: expected $count elements, not $(length(array))"))
    placement(site.arrays) == site.placement ||
        throw(ArgumentError("the plan or solver is on another device or stream than this task"))
    return Ptr{Cvoid}(UInt(pointer(array)))
end

"The count and the three addresses of a set of points: `dim` arrays, or with a stride one matrix of that many rows."
function point_set(site::Site, T::Type, @nospecialize(arrays::Tuple), dim::Integer, stride::Integer, name::String)
    dim <= 3 || throw(ArgumentError("$name: expected at most 3 axes, not $dim"))
    is_matrix = stride > 1 && dim > 0
    wanted = is_matrix ? 1 : dim
    length(arrays) == wanted || throw(ArgumentError("$name: expected $wanted array(s), not $(length(arrays))"))
    addresses = fill(C_NULL, 3)
    if is_matrix
        stride >= dim || throw(ArgumentError("$name: a stride of $stride has no room for $dim axes"))
        rows = size(arrays[1], 1)
        rows == stride || throw(DimensionMismatch("$name: expected $stride rows, as the stride says, not $rows"))
        count = length(arrays[1]) ÷ stride
        start = address(site, arrays[1], T, stride * count, name)
        for axis in 1:dim
            addresses[axis] = start + (axis - 1) * sizeof(T)
        end
    else
        count = dim == 0 ? 0 : length(arrays[1])
        for axis in 1:dim
            addresses[axis] = address(site, arrays[axis], T, count, name)
        end
    end
    return count::Int, addresses[1], addresses[2], addresses[3]
end

"The shape of `count` arrays of one shape. Their index is the last, and one array has none."
stacked(@nospecialize(shape::Dims), count::Integer) = count == 1 ? shape : (shape..., Int(count))
