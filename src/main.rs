fn main() -> std::process::ExitCode {
    zwalk::main()
}
