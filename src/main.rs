// The meshopt decoder is C++. Under MinGW its runtime is linked in, so that the program is one file.
#[cfg(all(windows, target_env = "gnu"))]
#[link(name = "stdc++", kind = "static", modifiers = "-bundle")]
unsafe extern "C" {}

fn main() -> std::process::ExitCode {
    zwalk::main()
}
