# Completion of rootwalk's commands for fish. The tool itself says what may come next.
function __rootwalk_complete
    set -l typed (commandline --current-process --tokenize --cut-at-cursor |
        string replace --regex '^~/' $HOME/)
    set -l last (commandline --current-token --cut-at-cursor)
    set -l answers ($typed[1] --complete $typed[2..] "$last" 2>/dev/null)
    switch "$answers[1]"
        case :files
            __fish_complete_path "$last"
        case :folders
            __fish_complete_directories "$last"
        case '*'
            string join \n -- $answers
    end
end
complete --command rootwalk --no-files --arguments '(__rootwalk_complete)'
