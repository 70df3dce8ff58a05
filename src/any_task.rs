//! Choosing the task that a plan belongs to.

/// Evaluates `$body` with `$task` as the maze or as seeded programs, which are tasks of different types.
macro_rules! with_task {
    ($is_maze:expr, $registry:expr, |$task:ident| $body:expr) => {
        if $is_maze {
            let $task = &crate::maze_task::MazeTask::new($registry);
            $body
        } else {
            let $task = &crate::program_task::ProgramTask::new($registry);
            $body
        }
    };
}

pub(crate) use with_task;
