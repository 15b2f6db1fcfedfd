# The C library: its structs as in cunufft.h, its symbols and its errors.

const DEVICE_HOST = Cint(-100)

mutable struct Options
    upsampfac::Cdouble
    gpu_method::Cint
    gpu_sort::Cint
    gpu_binsizex::Cint
    gpu_binsizey::Cint
    gpu_binsizez::Cint
    gpu_obinsizex::Cint
    gpu_obinsizey::Cint
    gpu_obinsizez::Cint
    gpu_maxsubprobsize::Cint
    gpu_kerevalmeth::Cint
    gpu_spreadinterponly::Cint
    gpu_maxbatchsize::Cint
    gpu_device_id::Cint
    gpu_stream::Ptr{Cvoid}
    modeord::Cint
    gpu_np::Cint
    debug::Cint
    kernel_width::Cint
    gpu_no_tensor_cores::Cint
    reserved::NTuple{41,Cint}

    function Options()
        options = new()
        ccall(symbol(:cunufft_default_opts), Cvoid, (Ref{Options},), options)
        return options
    end
end

"What a plan chose. The fields are those of `cunufft_plan_info`."
struct PlanInfo
    type::Cint
    dim::Cint
    ntransf::Cint
    device_id::Cint
    method::Cint
    sorted::Cint
    tensor_cores::Cint
    kernel_width::Cint
    batch_size::Cint
    bin_size::NTuple{3,Cint}
    fine_grid::NTuple{3,Int64}
    upsampfac::Cdouble
    estimated_error::Cdouble
    bytes::Int64
    reserved::NTuple{20,Int64}
end

"A failure in the C library, with its status and message."
struct NUFFTError <: Exception
    status::Cint
    message::String
end

Base.showerror(io::IO, error::NUFFTError) = print(io, "cunufft status $(error.status): $(error.message)")

const library = Ref{Ptr{Cvoid}}(C_NULL)

function __init__()
    library[] = dlopen(get(ENV, "CUNUFFT_LIBRARY", "libcunufft"))
end

symbol(name::Symbol) = dlsym(library[], name)
symbol(::Type{Float64}, step::Symbol) = symbol(Symbol(:cunufft_, step))
symbol(::Type{Float32}, step::Symbol) = symbol(Symbol(:cunufftf_, step))

# A ccall cannot take a type parameter as the type of `tol`.
for T in (Float32, Float64)
    @eval makeplan(::Type{$T}, type, dim, modes, iflag, ntransf, tol, handle, opts) =
        ccall(symbol($T, :makeplan), Cint, (Cint, Cint, Ptr{Int64}, Cint, Cint, $T, Ref{Ptr{Cvoid}}, Ref{Options}),
              type, dim, modes, iflag, ntransf, tol, handle, opts)
end

function check(status::Cint)
    status == 0 || throw(NUFFTError(status, unsafe_string(ccall(symbol(:cunufft_last_error), Cstring, ()))))
    return nothing
end

"The C library's version."
function version()
    number = ccall(symbol(:cunufft_version), Cint, ())
    return VersionNumber(number ÷ 10000, number ÷ 100 % 100, number % 100)
end

"Returns the memory and the cuFFT plans that no plan is using to the driver."
release_caches() = check(ccall(symbol(:cunufft_release_caches), Cint, ()))
