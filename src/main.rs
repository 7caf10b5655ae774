// A double-click must open no console window. Commands attach to the terminal that ran them.
#![windows_subsystem = "windows"]

fn main() -> std::process::ExitCode {
    zwalk::main()
}
