# __ccr_backend PROGRAM NAME MODE REPLY [ARGS...]
function __ccr_backend
    set -l cache $HOME/.cache/ccr
    test -z "$XDG_CACHE_HOME"; or set cache $XDG_CACHE_HOME/ccr
    test -z "$CCR_CACHE"; or set cache $CCR_CACHE
    set -l backend ccr-backend --as $argv[1] --name $argv[2] --mode $argv[3] --reply $argv[4] --shell fish
    if not command --query ccr-backend
        echo "ccr: ccr-backend is not on PATH; run ./install.sh in the ccr checkout" >&2
        return 1
    end
    set -l picker ''
    if not set -q argv[5]; and test -f $cache/screens/picker
        read picker <$cache/screens/picker
    end
    if string match --quiet -- '*/picker.sh' "$picker"; and test -f "$picker"
        command sh $picker saved $cache/screens/$argv[1] $backend
    else
        command $backend $argv[5..]
    end
end
