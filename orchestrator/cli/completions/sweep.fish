function __sweep_complete
    set -l words (commandline -opc | string replace -r '^~/' "$HOME/")
    set -l typed (commandline -ct)
    $words[1] --complete $words[2..] "$typed" 2>/dev/null
    and return
    set -l option (string match -r -- '^--[^=]*=' "$typed")
    set -l path (string replace -- "$option" '' "$typed")
    # What fish would offer to a command that it does not know.
    string join \n -- "$option"(complete -C "__sweep_takes_a_path $path")
end

complete -c sweep -f -a '(__sweep_complete)'
