//! The `lab` command.

fn main() -> std::process::ExitCode {
    maze_lab::Lab::new().main()
}
