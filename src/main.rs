fn main() -> std::process::ExitCode {
    understudy::main()
}
