#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // A delayed purge runs only on later allocations, so a quiet service would keep its last list's peak.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
    capi_status::cli::run()
}
