function __sweep_complete
    set -l words (commandline -opc | string replace -r '^~/' "$HOME/")
    set -l typed (commandline -ct)
    $words[1] --complete $words[2..] "$typed" 2>/dev/null
    and return
    set -l option (string match -r -- '^--[^=]*=' "$typed")
    string join \n -- "$option"(__fish_complete_path (string replace -- "$option" '' "$typed"))
end

complete -c sweep -f -a '(__sweep_complete)'
