// The C library for C#. In Unity, put this file in Assets, and the library in Assets/Plugins.

using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Damzero
{
    public enum Side { Nobody, White, Black }

    [StructLayout(LayoutKind.Sequential)]
    public struct Square
    {
        public int File, Rank;
        public Side Side;
        [MarshalAs(UnmanagedType.Bool)] public bool IsKing;
    }

    [StructLayout(LayoutKind.Sequential, CharSet = CharSet.Ansi)]
    public struct State
    {
        public int BoardSize, SquareCount;
        [MarshalAs(UnmanagedType.ByValArray, SizeConst = 72)] public Square[] Squares;
        public Side Turn;
        public int Plies, MoveCount;
        public Side Winner;
        [MarshalAs(UnmanagedType.ByValTStr, SizeConst = 512)] public string Fen;
    }

    [StructLayout(LayoutKind.Sequential, CharSet = CharSet.Ansi)]
    public struct Move
    {
        public int From, To, VictimCount;
        [MarshalAs(UnmanagedType.ByValArray, SizeConst = 72)] public int[] Victims;
        public int LandingCount;
        [MarshalAs(UnmanagedType.ByValArray, SizeConst = 72)] public int[] Landings;
        [MarshalAs(UnmanagedType.ByValTStr, SizeConst = 512)] public string Text;
    }

    [StructLayout(LayoutKind.Sequential, CharSet = CharSet.Ansi)]
    public struct Thought
    {
        public ulong Simulations;
        public float Win, Draw, Loss;
        [MarshalAs(UnmanagedType.ByValTStr, SizeConst = 512)] public string Line;
    }

    [StructLayout(LayoutKind.Sequential, CharSet = CharSet.Ansi)]
    struct Words
    {
        [MarshalAs(UnmanagedType.ByValTStr, SizeConst = 512)] public string Text;
    }

    public sealed class DamzeroException : Exception
    {
        public readonly int Status;

        internal DamzeroException(int status, string message) : base(message) { Status = status; }
    }

    // A safe handle is not freed while another thread is in a call with it.
    public sealed class Bot : SafeHandle
    {
        public Bot() : base(IntPtr.Zero, true) { }

        public static Bot Load(byte[] bytes)
        {
            Bot bot;
            Native.Check(Native.dz_bot_load(bytes, (UIntPtr)bytes.Length, out bot));
            return bot;
        }

        public void EloRange(out int lowest, out int highest) => Native.Check(Native.dz_bot_elo_range(this, out lowest, out highest));

        public string SquareName(int index)
        {
            Words name;
            Native.Check(Native.dz_bot_square_name(this, index, out name));
            return name.Text;
        }

        public Game NewGame(ulong seed, string fen = null)
        {
            Game game;
            Native.Check(Native.dz_game_new(this, fen, seed, out game));
            return game;
        }

        public override bool IsInvalid => handle == IntPtr.Zero;

        protected override bool ReleaseHandle()
        {
            Native.dz_bot_free(handle);
            return true;
        }
    }

    public sealed class Game : SafeHandle
    {
        public Game() : base(IntPtr.Zero, true) { }

        public void SetLevel(int level) => Native.Check(Native.dz_game_set_level(this, level));
        public void SetElo(int elo) => Native.Check(Native.dz_game_set_elo(this, elo));
        public void SetVariety(float variety) => Native.Check(Native.dz_game_set_variety(this, variety));
        public void Play(string text) => Native.Check(Native.dz_game_play(this, text));
        public void Play(int index) => Native.Check(Native.dz_game_play_index(this, index));
        public void Undo() => Native.Check(Native.dz_game_undo(this));
        public void Stop() => Native.Check(Native.dz_game_stop(this));

        public State GetState()
        {
            State state;
            Native.Check(Native.dz_game_state(this, out state));
            return state;
        }

        public Move LegalMove(int index)
        {
            Move move;
            Native.Check(Native.dz_game_move(this, index, out move));
            return move;
        }

        public Move History(int ply)
        {
            Move move;
            Native.Check(Native.dz_game_history(this, ply, out move));
            return move;
        }

        // It is empty while the game goes on.
        public string GetResult()
        {
            Words result;
            Native.Check(Native.dz_game_result(this, out result));
            return result.Text;
        }

        // What the latest Think found, or has found so far.
        public Thought GetThought()
        {
            Thought thought;
            Native.Check(Native.dz_game_thought(this, out thought));
            return thought;
        }

        // It blocks, so call it through Task.Run.
        public Move Think(uint simulations = 0, uint milliseconds = 0)
        {
            Move move;
            Native.Check(Native.dz_game_think(this, simulations, milliseconds, out move));
            return move;
        }

        public override bool IsInvalid => handle == IntPtr.Zero;

        protected override bool ReleaseHandle()
        {
            Native.dz_game_free(handle);
            return true;
        }
    }

    static class Native
    {
#if UNITY_IOS && !UNITY_EDITOR
        const string Library = "__Internal";
#else
        const string Library = "damzero";
#endif

        internal static void Check(int status)
        {
            if (status == 0) return;
            // .NET Standard 2.0 lacks Marshal.PtrToStringUTF8.
            IntPtr message = dz_error_message();
            int length = 0;
            while (Marshal.ReadByte(message, length) != 0) length++;
            var bytes = new byte[length];
            Marshal.Copy(message, bytes, 0, length);
            throw new DamzeroException(status, Encoding.UTF8.GetString(bytes));
        }

        [DllImport(Library)] static extern IntPtr dz_error_message();
        [DllImport(Library)] internal static extern int dz_bot_load(byte[] bytes, UIntPtr length, out Bot bot);
        [DllImport(Library)] internal static extern int dz_bot_elo_range(Bot bot, out int lowest, out int highest);
        [DllImport(Library)] internal static extern int dz_bot_square_name(Bot bot, int index, out Words name);
        [DllImport(Library)] internal static extern void dz_bot_free(IntPtr bot);
        [DllImport(Library)] internal static extern int dz_game_new(Bot bot, string fen, ulong seed, out Game game);
        [DllImport(Library)] internal static extern int dz_game_set_level(Game game, int level);
        [DllImport(Library)] internal static extern int dz_game_set_elo(Game game, int elo);
        [DllImport(Library)] internal static extern int dz_game_set_variety(Game game, float variety);
        [DllImport(Library)] internal static extern int dz_game_state(Game game, out State state);
        [DllImport(Library)] internal static extern int dz_game_move(Game game, int index, out Move legal);
        [DllImport(Library)] internal static extern int dz_game_history(Game game, int ply, out Move played);
        [DllImport(Library)] internal static extern int dz_game_result(Game game, out Words result);
        [DllImport(Library)] internal static extern int dz_game_play_index(Game game, int index);
        [DllImport(Library)] internal static extern int dz_game_play(Game game, string text);
        [DllImport(Library)] internal static extern int dz_game_undo(Game game);
        [DllImport(Library)] internal static extern int dz_game_think(Game game, uint simulations, uint milliseconds, out Move chosen);
        [DllImport(Library)] internal static extern int dz_game_thought(Game game, out Thought thought);
        [DllImport(Library)] internal static extern int dz_game_stop(Game game);
        [DllImport(Library)] internal static extern void dz_game_free(IntPtr game);
    }
}
